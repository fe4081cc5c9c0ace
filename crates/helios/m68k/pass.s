* The level 3 interrupt, and one pass.

Handler:
* Whoever loads the code stores the address of the Extras here.
ExtrasPointer:
	dc.l	0
* The entries and the stops, in the order of `Label` in ../src/m68k/mod.rs.
	dc.w	Interrupt-Handler,Idle-Handler,AtBlank-Handler,AtStart-Handler
	dc.w	AtTable-Handler,AtFinish-Handler,AtLeave-Handler,AtPlace-Handler
	dc.w	AtImage-Handler,AtSave-Handler,AtDraw-Handler,AtRestore-Handler
	dc.w	AtBackdrop-Handler,AtCompare-Handler,AtHit-Handler,AtWord-Handler
	dc.w	AtCode-Handler,AtEntry-Handler,AtRelist-Handler

* A main program for a machine that has none.
Idle:	stop	#$2000
	bra.s	Idle

* The level 3 interrupt.
Interrupt:
	movem.l	d0-d7/a0-a6,-(sp)
	lea	CUSTOM,a6
	move.l	ExtrasPointer(pc),a5
	ACKNOWLEDGE	NotOurs
AtBlank:
	bsr.s	VerticalBlank
AtLeave:
	nop			; so that the stop is not NotOurs too
NotOurs:
	movem.l	(sp)+,d0-d7/a0-a6
	rte

* Counts a vertical blank, and runs a pass if one is due. Sets d0 if it did.
VerticalBlank:
	move.l	Extras_BASE(a5),a0
	addq.l	#1,Base_VBCOUNT(a0)
	addq.w	#1,Base_WAITED(a0)
	bcc.s	Counted
	subq.w	#1,Base_WAITED(a0)
Counted:
	tst.w	Base_ON(a0)
	beq.s	NotDue
	tst.w	Base_IN_PASS(a0)
	bne.s	NotDue
	move.w	Base_WAITED(a0),d0
	cmp.w	Base_FRAMERATE(a0),d0
	bcs.s	NotDue
* An interrupt that was masked may come in mid-screen, too late to draw.
	move.l	VPOSR(a6),d0
	and.l	#$1ff00,d0
	cmp.l	#(LAST_BLANK_LINE+1)<<8,d0
	bcc.s	NotDue
	move.w	#1,Base_IN_PASS(a0)
	clr.w	Base_WAITED(a0)
* A long pass lets further blanks in, to be counted.
	move.w	#$2200,sr
AtStart:
	bsr.s	Pass
	move.w	#$2300,sr
	move.l	Extras_BASE(a5),a0
	clr.w	Base_IN_PASS(a0)
AtFinish:
	moveq	#1,d0
	rts
NotDue:	moveq	#0,d0
	rts

* One game frame.
Pass:	bsr	RunSliceHooks
	bsr	CleanSlices
AtTable:
	bsr.s	ListObjects
	move.l	Extras_TABLE(a5),a2
	bra.s	MoreTurns
NextTurn:
	bsr	TakeTurn
	lea	E_SIZEOF(a2),a2
MoreTurns:
	cmp.l	W_TableEnd(a5),a2
	bcs.s	NextTurn
	bsr	Collide
	bsr	RunMotors
	WAITBLIT
	bra	Swap

* Makes an entry for each installed object, so that hooks may change the list. Flags 9 and 8 step
* here, so that one stored later in the pass still has its full effect.
ListObjects:
	move.l	Extras_TABLE(a5),a2
	move.l	Extras_BASE(a5),a1
	move.w	Base_SPRITEFLAGS(a1),d7
	move.l	Base_FIRST_INSTALLED(a1),d0
	beq.s	Listed
ListOne:
	move.l	d0,a0
	bsr.s	FillEntry
	move.w	(a3),d0
	move.w	d7,d1
	bne.s	Overridden
	move.w	d0,d1
Overridden:
	subq.w	#NO_SAVE,d1
	bne.s	SavesStand
	bsr	CancelErases
SavesStand:
	subq.w	#NO_RESTORE_ONCE,d0
	bne.s	NotOnce
	move.w	#NORMAL,(a3)
NotOnce:
	subq.w	#1,d0
	bne.s	NotTwice
	move.w	#NO_RESTORE_ONCE,(a3)
NotTwice:
	lea	E_SIZEOF(a2),a2
	move.l	Record_NEXT(a0),d0
	bne.s	ListOne
Listed:	move.l	a2,W_TableEnd(a5)
	subq.w	#NO_RESTORE_ONCE,d7
	bne.s	AllNotOnce
	clr.w	Base_SPRITEFLAGS(a1)
AllNotOnce:
	subq.w	#1,d7
	bne.s	AllNotTwice
	move.w	#NO_RESTORE_ONCE,Base_SPRITEFLAGS(a1)
AllNotTwice:
	rts

* Fills the entry at a2 from the record at a0, and sets a3 and a4. Changes nothing else.
FillEntry:
	move.l	Record_ADDRESS(a0),a3
	lea	SpriteCtrl_XPos(a3),a4
	move.w	Record_IS_ANIM(a0),E_IsAnim(a2)
	beq.s	Filled
	lea	SpriteAnim_XPos(a3),a4
Filled:	movem.l	a0/a3-a4,E_Record(a2)
	move.l	Record_BIRTH(a0),E_Birth(a2)
	move.l	Record_TICKET(a0),E_Ticket(a2)
	clr.l	E_Slice(a2)
	rts

	include	turn.s
	include	motion.s
	include	anim.s
	include	erase.s
	include	draw.s
	include	blit.s
	include	collision.s
	include	hook.s
	include	display.s
