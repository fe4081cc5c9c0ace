* Pixel-exact collisions. Objects are tested where this pass drew them, in the order of
* installation: each against the background, then against every later one.

TEST	equ	$0aa0		; BLTCON0 for A and C, written nowhere

Collide:
	move.l	Extras_TABLE(a5),a2
	bra.s	MoreBodies
NextBody:
	move.l	E_Control(a2),a4
	tst.w	C_CollFlag(a4)
	beq.s	BodyDone
	bsr.s	IsSolid
	beq.s	BodyDone
	bsr	MeetBackground
	move.l	a2,a1
Reload:	movem.w	(a2),d4-d7
	move.l	W_TableEnd(a5),d3
* The inner loop knows only rectangles.
NextOther:
	lea	E_SIZEOF(a1),a1
	cmp.l	d3,a1
	bcc.s	BodyDone
	cmp.w	(a1),d5
	ble.s	NextOther
	cmp.w	E_Right(a1),d4
	bge.s	NextOther
	cmp.w	E_Top(a1),d7
	ble.s	NextOther
	cmp.w	E_Bottom(a1),d6
	bge.s	NextOther
	move.l	E_Slice(a1),d0
	cmp.l	E_Slice(a2),d0
	bne.s	NextOther
	movem.l	a1-a2,-(sp)
	bsr	Meet
	movem.l	(sp)+,a1-a2
	bra.s	Reload
BodyDone:
	lea	E_SIZEOF(a2),a2
MoreBodies:
	cmp.l	W_TableEnd(a5),a2
	bcs.s	NextBody
	rts

* Selects the entry at a2, and clears Z if it can collide now. Changes only d0 and a0.
IsSolid:
	SELECT
	tst.l	E_Slice(a2)
	beq.s	Judged
	tst.w	C_CollFlag(a4)
	beq.s	Judged
	move.w	E_OnScreen(a2),d0
	or.w	C_CollideAlways(a4),d0
	beq.s	Judged
	bsr	IsPresent
	beq.s	Judged
	move.l	E_Sprite(a2),a0
	tst.l	SpriteCtrl_CollPlane(a0)
Judged:	rts

MeetBackground:
	btst	#0,C_HitMask+3(a4)
	beq.s	Judged
	move.l	E_Sprite(a2),a0
	move.l	SpriteCtrl_TgtMaskPlane(a0),W_Other(a5)
	beq.s	Judged
	move.l	E_Slice(a2),a1
	move.l	Slice_BUFFER_1(a1),a1
	move.w	bm_BytesPerRow(a1),W_Strides+4(a5)
	moveq	#0,d4
	move.w	bm_Width(a1),d5
	moveq	#0,d6
	move.w	bm_Rows(a1),d7
	sub.l	a1,a1
	bsr	Touches
	beq.s	Judged
	moveq	#1,d0
	sub.l	a1,a1
	bsr	Hit
	bsr	LendMasks
	move.l	E_Slice(a2),W_Other(a5)
	bsr	RunCollisionHooks
	bra	Survives

* The entries at a2 and a1 overlap. The one at a2 was installed first.
Meet:	move.l	E_Control(a2),a4
	move.l	E_Control(a1),a0
	move.l	C_HitMask(a4),d1
	and.l	C_MeMask(a0),d1
	move.l	C_HitMask(a0),d0
	and.l	C_MeMask(a4),d0
	or.l	d0,d1
	beq.s	Missed
	tst.l	C_CollHandler(a4)
	beq.s	Missed
	tst.l	C_CollHandler(a0)
	beq.s	Missed
	bsr	IsSolid
	beq.s	Missed
	exg	a1,a2
	bsr	IsSolid
	beq.s	Missed
* The one further right goes through the shifter, so that its edge starts a word.
	movem.l	d1/a1-a2,-(sp)
	move.w	(a1),d0
	cmp.w	(a2),d0
	ble.s	Ordered
	exg	a1,a2
Ordered:
	move.l	E_Sprite(a1),a3
	bsr	CollisionPlane
	move.l	d0,W_Other(a5)
	move.w	d1,W_Strides+4(a5)
	movem.w	(a1),d4-d7
	bsr	Touches
	movem.l	(sp)+,d0/a1-a2
	beq.s	Missed
	exg	a1,a2
	bsr.s	Hit
	bsr.s	Tell
	exg	a1,a2
	bsr.s	Tell
	move.l	a2,-(sp)
	move.l	a1,a2
	SELECT
	bsr	Survives
	move.l	(sp)+,a2
	SELECT
	bra	Survives
Missed:	rts

* Notes that the entry at a2 has hit the one at a1, or the background, with the mask bits d0.
Hit:
AtHit:	move.l	d0,W_Mask(a5)
	rts

* Runs the hooks of the entry at a2 for its collision with the one at a1. Keeps both.
Tell:	movem.l	a1-a2,-(sp)
	move.l	a1,a2
	bsr.s	LendMasks
	move.l	a1,W_Other(a5)
	move.l	4(sp),a2
	bsr.s	LendMasks
	bsr	RunCollisionHooks
	movem.l	(sp)+,a1-a2
	rts

* Selects the entry at a2, lends its sprite, and keeps that one's masks. Gives the sprite in a1.
LendMasks:
	SELECT
	bsr	Lend
	move.l	SpriteCtrl_HitMask(a1),SpriteCtrl_CollHitMask(a1)
	move.l	SpriteCtrl_MeMask(a1),SpriteCtrl_CollMeMask(a1)
	rts

* Gives the collision plane of the sprite at a3 in d0, and its row length in d1.
CollisionPlane:
	move.l	SpriteCtrl_CollPlane(a3),d0
	move.l	SpriteCtrl_CollMask(a3),d1
	bra	PlaneStride

* Clears Z if the entry at a2 has a pixel in common with the plane in W_Other. That belongs to the
* entry at a1, if to any, and its left, right, top and bottom are d4 to d7.
Touches:
AtCompare:
	clr.w	W_Touches(a5)
	move.l	E_Sprite(a2),a3
	bsr.s	CollisionPlane
	move.l	d0,W_Plane(a5)
	move.w	d1,W_Strides(a5)
	move.w	d6,d0
	ATLEAST	E_Top(a2),d0
	ATMOST	E_Bottom(a2),d7
	cmp.w	d0,d7
	ble.s	Compared
	sub.w	d0,d7
	move.w	d7,W_Rows(a5)
	move.w	d0,d1
	sub.w	E_Top(a2),d0
	sub.w	d6,d1
	movem.w	d0-d1,W_FromY(a5)
	move.w	d4,d0
	ATLEAST	(a2),d0
	ATMOST	E_Right(a2),d5
	cmp.w	d0,d5
	ble.s	Compared
	move.w	d5,d2
	sub.w	d0,d2
	move.w	d0,d1
	sub.w	(a2),d0
	sub.w	d4,d1
	lea	TestSpan(pc),a0
	bsr	Transfer
Compared:
	tst.w	W_Touches(a5)
	rts

* ANDs a span of the two planes, and reads BZERO. Takes what Transfer gives.
TestSpan:
	and.w	#$f000,d3
	or.w	#TEST,d3
	add.l	W_Other(a5),d1
	move.w	d3,BLTCON0(a6)
	move.l	d1,BLTCPT(a6)
	move.l	d0,BLTAPT(a6)
	move.w	d7,BLTSIZE(a6)
	WAITBLIT
	btst	#BZERO,DMACONR(a6)
	bne.s	NoPixel
	st	W_Touches(a5)
NoPixel:
	rts
