* One object's turn.

TakeTurn:
	IFGONE	TurnOver
	SELECT
* FrameMask rotates, and the object sits the pass out if a 0 came off its end.
	move.l	C_FrameMask(a4),d0
	beq.s	TakesPart
	ror.l	#1,d0
	move.l	d0,C_FrameMask(a4)
	bpl	Survives
TakesPart:
	OWN	BeforeForth
	moveq	#HOOK_BEFORE,d2
	bsr	RunOwnHooks
	OWN	CountDown
	tst.w	(a0)
	beq.s	NoCount
	bsr.s	CountDown
NoCount:
	bsr.s	Survives
	bne.s	TurnOver
	bsr	Perform
	bsr.s	Survives
	bne.s	TurnOver
	tst.l	E_Slice(a2)
	bne.s	WasPlaced
	clr.w	C_OnScreen(a4)
	bsr	FlashesOff
WasPlaced:
	OWN	AfterForth
	move.w	(a0),d0
	ext.l	d0
	or.l	2(a0),d0
	beq.s	TurnOver
	moveq	#HOOK_AFTER,d2
	bsr	RunOwnHooks
	bra.s	Survives
TurnOver:
	rts

* Counts down the word at a0, which CDFlags and the two hooks follow.
CountDown:
	move.l	a0,a1
	IFGONE	TurnOver
	subq.w	#1,(a1)+
	bne.s	TurnOver
	move.w	(a1)+,(a3)
	move.l	a1,a0
	moveq	#HOOK_COUNTDOWN,d2
	bra	RunOwnHooks

* Removes the object if its flags ask for that. Sets Z if it is still running.
Survives:
	IFGONE	IsGone
	PRESENCE
	addq.w	#-REMOVE,d0
	beq.s	Remove
	moveq	#0,d0
IsGone:	rts

* Takes an installed object off the list, and runs its removal hooks. Clears Z.
Remove:	move.l	E_Record(a2),a0
	clr.l	Record_TICKET(a0)
	move.l	Record_PREVIOUS(a0),d0
	move.l	Record_NEXT(a0),d1
	bsr.s	Join
	clr.w	C_Running(a4)
	clr.w	C_OnScreen(a4)
	OWN	RemForth
	moveq	#HOOK_REMOVE,d2
	bsr	RunOwnHooks
	moveq	#1,d0
	rts

* Makes the record d1 follow the record d0 in the list. Null stands for an end of it.
Join:	move.l	Extras_BASE(a5),a1
	lea	Base_FIRST_INSTALLED-Record_NEXT(a1),a0
	tst.l	d0
	beq.s	IsFirst
	move.l	d0,a0
IsFirst:	move.l	d1,Record_NEXT(a0)
	lea	Base_LAST_INSTALLED-Record_PREVIOUS(a1),a0
	beq.s	IsLast
	move.l	d1,a0
IsLast:	move.l	d0,Record_PREVIOUS(a0)
	rts

* Clears Z if the object is still running, and neither hidden nor to be removed.
IsPresent:
	IFGONE	IsAbsent
	PRESENCE
	addq.w	#-HIDDEN,d0
	beq.s	IsAbsent
	addq.w	#HIDDEN-REMOVE,d0
	rts
IsAbsent:
	moveq	#0,d0
	rts

* Counts Flash down. Clears Z if that hides the object.
FlashesOff:
	move.w	C_Flash(a4),d0
	beq.s	NoFlash
	subq.w	#1,d0
	move.w	d0,C_Flash(a4)
	moveq	#15,d1
	and.w	C_FlashBit(a4),d1
	btst	d1,d0
NoFlash:
	rts

* Stores the zone's mode in d0 in Flags, if it is one that hides or removes.
ObeyZone:
	cmp.w	#HIDDEN,d0
	beq.s	Obey
	cmp.w	#REMOVE,d0
	bne.s	Obeyed
Obey:	move.w	d0,(a3)
Obeyed:	rts

* Moves the object, checks its zones and draws it. Sets E_Slice unless it is, or ends, hidden.
Perform:
	PRESENCE
	cmp.w	#HIDDEN,d0
	beq.s	Obeyed
	move.w	d0,d7
	tst.w	E_IsAnim(a2)
	beq.s	Animated
	bsr	Animate
Animated:
	bsr	FindStage
	tst.w	Slice_INSTALLED(a1)
	beq.s	Obeyed
	moveq	#0,d5
	ADVANCE	0
	ADVANCE	2
	move.w	C_VisiZone(a4),d0
	beq.s	InZone
	move.w	d5,C_VisiHit(a4)
	beq.s	InZone
	cmp.w	#CLAMP,d0
	beq.s	InZone
	bsr	ObeyZone
	bsr	Lend
	lea	C_VisiForth(a4),a0
	move.l	E_Sprite(a2),a1
	moveq	#HOOK_VISIZONE,d2
	bsr	RunPlainHooks
	bsr	IsPresent
	beq	Performed
	bsr	FindStage
InZone:	moveq	#1,d6
	PLACE	0
	PLACE	2
	move.w	d6,E_OnScreen(a2)
	move.w	d6,C_OnScreen(a4)
	move.l	a1,-(sp)
	tst.w	E_IsAnim(a2)
	beq.s	Lent
	bsr	Lend
Lent:	move.l	E_Record(a2),a0
	move.w	Record_WAS_ON_SCREEN(a0),d0
	move.w	E_OnScreen(a2),Record_WAS_ON_SCREEN(a0)
	bne.s	HasNotLeft
	tst.w	d0
	beq.s	HasNotLeft
	move.w	C_DispZone(a4),d0
	bsr	ObeyZone
	lea	C_DispForth(a4),a0
	moveq	#HOOK_DISPZONE,d2
	bsr	RunOwnHooks
	bsr	IsPresent
	bne.s	HasNotLeft
	addq.l	#4,sp
	rts
HasNotLeft:
	move.l	(sp)+,E_Slice(a2)
	bsr	FlashesOff
	bne.s	Performed
	tst.w	E_OnScreen(a2)
	beq.s	Performed
	tst.w	C_DummyFlag(a4)
	beq	Draw
Performed:
	rts

* Finds the sprite that the object shows, its size, and the buffer that it is next drawn in.
* Gives the slice in a1. Keeps d7.
FindStage:
AtPlace:
	move.l	a3,a0
	tst.w	E_IsAnim(a2)
	beq.s	OwnSprite
	bsr	FindImage
OwnSprite:
	move.l	a0,E_Sprite(a2)
	move.l	SpriteCtrl_Height(a0),d0	; and Width
	swap	d0
	move.l	d0,W_Size(a5)
	move.l	SpriteCtrl_DSControl(a0),a1

* Notes the buffer that the slice at a1 draws in, and its view. Changes only d0.
LoadStage:
	move.w	Slice_NEXT_BUFFER(a1),d0
	beq.s	FirstBuffer
	moveq	#4,d0
FirstBuffer:
	move.w	d0,W_Buffer(a5)
	move.l	Slice_BUFFER_1(a1,d0.w),W_Bitmap(a5)
	move.l	Slice_CORNER_1(a1,d0.w),W_View(a5)
	rts
