* Saving the background and putting it back. Each display buffer keeps a stack of the saves that
* are still to be put back.

* Latches each slice's view, and takes the old BOBs out of the buffer to be drawn.
CleanSlices:
	move.l	Extras_BASE(a5),a0
	move.l	Base_TOP_SLICE(a0),d0
	beq.s	AllClean
CleanOne:
	move.l	d0,a1
	move.l	a1,a4
	bsr	LoadStage
	move.l	W_Bitmap(a5),a0
	moveq	#0,d4
	move.w	bm_Width(a0),d2
	bsr.s	Settle
	moveq	#2,d4
	move.w	bm_Rows(a0),d2
	bsr.s	Settle
	move.w	W_Buffer(a5),d0
	move.l	W_View(a5),Slice_CORNER(a4)
	move.l	W_View(a5),Slice_CORNER_1(a4,d0.w)
	pea	Cleaned(pc)
	tst.l	Slice_BACKDROP(a4)
	beq.s	Restore
	bra	CopyBackdrop
Cleaned:
	move.l	Slice_BELOW(a4),d0
	bne.s	CleanOne
AllClean:
	rts

* Puts the view as near to where it is wanted as a raster d2 long allows, along the axis d4.
Settle:	sub.w	Slice_VIEW_SIZE(a4,d4.w),d2
	move.w	Slice_CORNER(a4,d4.w),d1
	move.w	Slice_PERIOD(a4,d4.w),d0
	beq.s	NoBarrel
* Any value turns the barrel on. Its length is the raster's, less the view and the margins.
	move.w	d2,d0
	sub.w	Slice_MARGIN(a4,d4.w),d0
	sub.w	Slice_MARGIN(a4,d4.w),d0
	ATLEAST	#0,d0
	move.w	d0,Slice_PERIOD(a4,d4.w)
	beq.s	NoBarrel
	cmp.w	d2,d1
	bls.s	NoBarrel
	bsr	Modulo
NoBarrel:
	ATLEAST	#0,d1
	ATMOST	d2,d1
	move.w	d1,W_View(a5,d4.w)
	rts

* Uses up the pending erases of the slice at a4, newest first.
Restore:
	move.w	W_Buffer(a5),d0
	lea	Slice_ERASES_1(a4,d0.w),a2
	move.l	Extras_BASE(a5),a0
	move.w	Base_SPRITEFLAGS(a0),d7
NextErase:
	move.l	(a2),d0
	beq.s	AllClean
	move.l	d0,a3
	move.l	Save_OLDER(a3),(a2)
	clr.w	Save_PENDING(a3)
	moveq	#NORMAL,d1
	move.l	Save_OWNER(a3),d0
	bne.s	HasOwner
* Its owner has been freed, so the heap gets it back: the tag before it loses its kind.
	eori.w	#KIND_SAVE,-2(a3)
	bra.s	OwnFlags
HasOwner:
	move.l	d0,a0
	tst.l	Record_TICKET(a0)
	beq.s	OwnFlags
	move.l	Record_ADDRESS(a0),a0
	move.w	(a0),d1
OwnFlags:
	move.w	d7,d0
	bne.s	InForce
	move.w	d1,d0
InForce:
	subq.w	#NO_SAVE,d0
	subq.w	#4,d0			; 6 to 9 do not restore
	bcs.s	NextErase
	movem.w	Save_AREA(a3),d0-d3
	tst.w	d2
	beq.s	NextErase
AtRestore:
	move.l	W_Bitmap(a5),a1
	bsr	Locate
	move.l	d0,d1
	moveq	#0,d0
	lea	Save_BITMAP(a3),a0
	bsr	Copy
	bra.s	NextErase

* Calls off the pending erases of the record at a0. Changes only d1.
CancelErases:
	move.l	Record_SAVE_1(a0),d1
	bsr.s	Cancel
	move.l	Record_SAVE_2(a0),d1
Cancel:	beq.s	Cancelled
	exg	d1,a0
	clr.l	Save_AREA(a0)
	clr.l	Save_AREA+4(a0)
	exg	d1,a0
Cancelled:
	rts

* Saves the words under the rectangle d0 to d3 of the slice at a1.
Save:
AtSave:	move.l	E_Record(a2),a0
	move.w	W_Buffer(a5),d4
	move.l	Record_SAVE_1(a0,d4.w),a0
	bsr	WholeWords
	movem.w	d0-d3,Save_AREA(a0)
	move.l	a3,Save_DRAWN(a0)
	move.w	#1,Save_PENDING(a0)
	move.l	Slice_ERASES_1(a1,d4.w),Save_OLDER(a0)
	move.l	a0,Slice_ERASES_1(a1,d4.w)
	lea	Save_BITMAP(a0),a0
	move.l	W_Bitmap(a5),a1
	bsr	Locate
	exg	a0,a1
	moveq	#0,d1
	bra	Copy

* Refreshes the view of the slice at a4, and whatever was drawn outside it, from its backdrop.
CopyBackdrop:
AtBackdrop:
	move.w	W_Buffer(a5),d0
	add.w	d0,d0
	lea	Slice_DIRTY_1(a4,d0.w),a2
	movem.w	W_View(a5),d0-d1
	movem.w	Slice_VIEW_SIZE(a4),d2-d3
	tst.w	r_Width(a2)
	beq.s	CopyArea
	movem.w	(a2),d4-d7
	add.w	d4,d6
	add.w	d5,d7
	cmp.w	d0,d6
	ble.s	Apart
	cmp.w	d1,d7
	ble.s	Apart
	sub.w	d2,d4
	sub.w	d3,d5
	cmp.w	d0,d4
	bge.s	Apart
	cmp.w	d1,d5
	bge.s	Apart
	move.l	a2,a0
	bsr.s	Hull
	bra.s	CopyDirty
Apart:	bsr.s	CopyArea
CopyDirty:
	movem.w	(a2),d0-d3
	clr.l	(a2)+
	clr.l	(a2)

* Copies the rectangle d0 to d3 from the backdrop, in pieces that BLTSIZE can hold.
CopyArea:
	bsr	WholeWords
NextRows:
	movem.w	d0-d3,-(sp)
	ATMOST	#1024,d3
NextColumns:
	movem.w	d0-d3,-(sp)
	ATMOST	#1024,d2
	move.l	Slice_BACKDROP(a4),a0
	move.l	W_Bitmap(a5),a1
	bsr	Locate
	move.l	d0,d1
	bsr	Copy
	movem.w	(sp)+,d0-d3
	add.w	#1024,d0
	sub.w	#1024,d2
	bgt.s	NextColumns
	movem.w	(sp)+,d0-d3
	add.w	#1024,d1
	sub.w	#1024,d3
	bgt.s	NextRows
	rts

* Grows the Rect at a0 to hold the rectangle d0 to d3 too.
Hull:	add.w	d0,d2
	add.w	d1,d3
	tst.w	r_Width(a0)
	beq.s	WasEmpty
	movem.w	(a0),d4-d7
	add.w	d4,d6
	add.w	d5,d7
	ATMOST	d4,d0
	ATMOST	d5,d1
	ATLEAST	d6,d2
	ATLEAST	d7,d3
WasEmpty:
	sub.w	d0,d2
	sub.w	d1,d3
	movem.w	d0-d3,(a0)
	rts
