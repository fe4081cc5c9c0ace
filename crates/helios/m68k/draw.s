* The cookie cut.

SET	equ	$0bfa		; BLTCON0 for D = A or C
CLEAR	equ	$0b0a		; for D = C and not A

* Saves the background and draws the entry's sprite, clipped to the raster.
Draw:	move.l	W_Bitmap(a5),a0
	movem.w	(a2),d0/d2		; left and right
	movem.w	E_Top(a2),d1/d3
	ATLEAST	#0,d0
	ATLEAST	#0,d1
	ATMOST	bm_Width(a0),d2
	ATMOST	bm_Rows(a0),d3
	sub.w	d0,d2
	sub.w	d1,d3
	movem.w	d0-d3,-(sp)
	move.l	E_Slice(a2),a1
	tst.l	Slice_BACKDROP(a1)
	beq.s	NoBackdrop
	move.w	W_Buffer(a5),d4
	add.w	d4,d4
	lea	Slice_DIRTY_1(a1,d4.w),a0
	bsr	Hull
	bra.s	Saved
NoBackdrop:
	move.l	Extras_BASE(a5),a0
	move.w	Base_SPRITEFLAGS(a0),d4
	bne.s	SaveFlags
	move.w	(a3),d4
SaveFlags:
	subq.w	#NO_SAVE,d4
	beq.s	Saved
	bsr	Save
Saved:
AtDraw:	move.l	E_Sprite(a2),a3
	move.l	SpriteCtrl_MaskPlane(a3),d0
	move.l	SpriteCtrl_MaskBMap(a3),d1
	bsr	PlaneStride
	move.l	d0,W_Plane(a5)
	move.w	d1,W_Strides(a5)
	move.w	SpriteCtrl_BPR(a3),W_Strides+2(a5)
	move.l	W_Bitmap(a5),a1
	move.w	bm_BytesPerRow(a1),W_Strides+4(a5)
* The outputs that say where it was drawn.
	move.w	W_Buffer(a5),d4
	move.w	E_Left(a2),SpriteCtrl_LastXPos1(a3,d4.w)
	move.w	E_Top(a2),SpriteCtrl_LastYPos1(a3,d4.w)
	movem.w	(sp),d0-d1
	bsr	Locate
	move.l	d0,SpriteCtrl_TgtOff1(a3,d4.w)
	movem.w	(sp)+,d1/d4-d6
	move.w	d4,W_ToY(a5)
	sub.w	E_Top(a2),d4
	move.w	d4,W_FromY(a5)
	move.w	d6,W_Rows(a5)
	move.w	d5,d2
	move.w	d1,d0
	sub.w	E_Left(a2),d0
	move.l	a2,-(sp)
	lea	DrawSpan(pc),a0
	bsr	Transfer
	move.l	(sp)+,a2
	SELECT
	rts

* Blits a span of the sprite at a3 into each plane. Takes what Transfer gives.
DrawSpan:
	move.w	d7,SpriteCtrl_BltSize(a3)
	move.w	W_Strides+4(a5),SpriteCtrl_TgtMod(a3)
	sub.w	d5,SpriteCtrl_TgtMod(a3)
	move.l	d1,a2			; the offset in each of the buffer's planes
	move.l	d2,a4			; in each of the image's
	move.l	d0,d2			; A
	move.w	SpriteCtrl_Channels(a3),d5
	and.w	#$0f00,d5
	move.b	SpriteCtrl_Minterm+1(a3),d5
	and.w	#$f000,d3
	or.w	d3,d5
	move.l	SpriteCtrl_ImgPlanes(a3),a0
	move.l	W_Bitmap(a5),a1
	move.b	bm_Depth(a1),d4
	addq.l	#bm_Planes,a1
	moveq	#0,d6
NextPlane:
	cmp.w	SpriteCtrl_Depth(a3),d6
	bcc.s	Filler
	move.l	(a0)+,d1
	add.l	a4,d1			; B
BlitPlane:
	move.l	(a1)+,d0
	add.l	a2,d0			; C
	move.l	d0,d3			; D
	WAITBLIT
	move.w	d5,BLTCON0(a6)
	movem.l	d0-d3,BLTCPT(a6)
	move.w	d7,BLTSIZE(a6)
	addq.w	#1,d6
	cmp.b	d4,d6
	bcs.s	NextPlane
	rts
* A plane that the image lacks gets its bit of PlaneOnOff under the mask.
Filler:	and.w	#$f000,d5
	or.w	#CLEAR,d5
	btst	d6,SpriteCtrl_PlaneOnOff+1(a3)
	beq.s	BlitPlane
	or.w	#SET,d5
	bra.s	BlitPlane

* Gives in d1 the row length of the plane d0 of the sprite at a3: that of the BitMap d1 if the
* plane is that one's, and otherwise the image's. Changes only a0.
PlaneStride:
	tst.l	d1
	beq.s	LikeImage
	move.l	d1,a0
	move.w	bm_BytesPerRow(a0),d1
	cmp.l	bm_Planes(a0),d0
	beq.s	HasStride
LikeImage:
	move.w	SpriteCtrl_BPR(a3),d1
HasStride:
	rts
