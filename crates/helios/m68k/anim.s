* Animations: objects that show the sprites of a table in turn.

ONCE	equ	1
BACK_AND_FORTH	equ	7

* Gives the animation its tick. Keeps d7.
Animate:
	moveq	#0,d3
	move.w	SpriteAnim_Frames(a3),d3
	beq.s	NoImages
	move.l	E_Record(a2),a1
	moveq	#0,d1
	move.w	Record_SHOWN(a1),d1	; the image on show, plus 1
	move.w	d1,d6
	beq.s	NextImage
	tst.w	SpriteAnim_Count(a3)
	beq.s	NextImage
	subq.w	#1,SpriteAnim_Count(a3)
	subq.w	#1,d1
	bsr.s	Remainder
	moveq	#0,d5
	bra.s	Showing
NextImage:
	move.w	SpriteAnim_Current(a3),d1
	bsr.s	Remainder
	move.w	SpriteAnim_Speed(a3),SpriteAnim_Count(a3)
	bsr.s	Step
	moveq	#1,d5
* Here d1 is the image, d6 was Record_SHOWN, and d5 says whether the animation has stepped.
Showing:
AtImage:
	addq.w	#1,d1
	move.w	d1,Record_SHOWN(a1)
NoImages:
	rts

* Leaves in d1 the remainder of d1 over d3, as a long. Both are below 65536.
Remainder:
	cmp.w	d3,d1
	bcs.s	NoImages
	divu	d3,d1
	clr.w	d1
	swap	d1
	rts

* Moves Current on from the image d1, in a cycle of d3. Changes only d0, d2, d4 and a0.
Step:	move.w	SpriteAnim_Skip(a3),a0
	move.l	d3,d4
	subq.l	#1,d4			; the last image
	move.l	d1,d0
	move.w	SpriteAnim_AnimControl(a3),d2
	subq.w	#ONCE,d2
	beq.s	StepOnce
	subq.w	#BACK_AND_FORTH-ONCE,d2
	beq.s	StepBothWays
	move.l	d3,d2
	bsr.s	GoRound
	bra.s	Stepped
StepOnce:
	add.l	a0,d0
	bpl.s	NotBelow
	moveq	#0,d0
NotBelow:
	cmp.l	d4,d0
	ble.s	Stepped
	move.l	d4,d0
	bra.s	Stepped
* Unfolded, the way there and back is a plain loop.
StepBothWays:
	move.l	d4,d2
	add.l	d2,d2
	bne.s	HasLap
	moveq	#1,d2
HasLap:	tst.w	SpriteAnim_Status(a3)
	beq.s	Outward
	neg.l	d0
	add.l	d2,d0
Outward:
	bsr.s	GoRound
	clr.w	SpriteAnim_Status(a3)
	cmp.l	d4,d0
	ble.s	Stepped
	addq.w	#1,SpriteAnim_Status(a3)
	neg.l	d0
	add.l	d2,d0
Stepped:
	move.w	d0,SpriteAnim_Current(a3)
	rts

* Adds a0 to d0, round a lap of d2. A lap may be too long for DIVS, and a step is seldom more than one.
GoRound:
	add.l	a0,d0
LapBack:
	sub.l	d2,d0
	bpl.s	LapBack
LapOn:	add.l	d2,d0
	bmi.s	LapOn
	rts

* Gives in a0 the sprite that the animation shows, and stores it in ThisFrame.
FindImage:
	move.l	E_Record(a2),a0
	moveq	#0,d1
	move.w	Record_SHOWN(a0),d1
	subq.w	#1,d1
	bcc.s	IsShown
	move.w	SpriteAnim_Current(a3),d1
IsShown:
	move.w	SpriteAnim_Frames(a3),d3
	bsr	Remainder
	lsl.l	#2,d1
	move.l	SpriteAnim_Image(a3),a0
	move.l	0(a0,d1.l),a0
	move.l	a0,SpriteAnim_ThisFrame(a3)
	rts

* Lets the entry's sprite speak for the object to a hook: an animation's image gets a copy of its
* control section, unless that image is installed in its own right. Gives the sprite in a1.
Lend:	move.l	E_Sprite(a2),a1
	IFFREED	NotLent
	move.l	a4,SpriteCtrl_ControlSection(a1)
	clr.l	SpriteCtrl_Anim(a1)
	tst.w	E_IsAnim(a2)
	beq.s	NotLent
	move.l	a3,SpriteCtrl_Anim(a1)
	move.w	C_VisiHit(a4),SpriteCtrl_VisiHit(a1)
	tst.w	SpriteCtrl_Running(a1)
	bne.s	NotLent
	move.l	SpriteCtrl_ID(a1),-(sp)
	move.l	a4,a0
	movem.l	(a0)+,d0-d7
	movem.l	d0-d7,SpriteCtrl_XPos(a1)
	movem.l	(a0)+,d0-d7
	movem.l	d0-d7,SpriteCtrl_XPos+32(a1)
	movem.l	(a0)+,d0-d7
	movem.l	d0-d7,SpriteCtrl_XPos+64(a1)
	movem.l	(a0),d0-d4
	movem.l	d0-d4,SpriteCtrl_XPos+96(a1)
	move.l	(sp)+,SpriteCtrl_ID(a1)
	clr.w	SpriteCtrl_Running(a1)
NotLent:
	rts
