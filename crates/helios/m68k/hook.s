* Calling the user's routines. A pair of hooks is a word for Forth and then a pointer to code.
* In d2 is the occasion, as one of the HOOK_ numbers.

* Runs the object's pair at a0, whose one argument is the object.
RunOwnHooks:
	move.l	a3,a1
	tst.w	(a0)
	bne.s	RunPlainHooks
	tst.l	2(a0)
	beq.s	HooksDone

* Runs the object's pair at a0, whose one argument is a1.
RunPlainHooks:
	clr.l	W_Other(a5)
	clr.l	W_Mask(a5)

* Each hook is read when its turn comes, and none runs once the object has been freed.
RunHooks:
	IFFREED	HooksDone
	move.w	(a0)+,d1
	bsr	CallWord
	IFFREED	HooksDone
	move.l	(a0),d1
	bra	CallCode
HooksDone:
	rts

* Runs the routine in CollTable for the lowest bit of W_Mask, and then the collision pair. The
* arguments are a1, W_Other and W_Mask.
RunCollisionHooks:
	IFFREED	HooksDone
	move.l	C_CollTable(a4),d0
	beq.s	NoEntry
	move.l	d0,a0
	move.l	W_Mask(a5),d0
	moveq	#-1,d3
NextBit:
	addq.w	#1,d3
	lsr.l	#1,d0
	bcc.s	NextBit
	moveq	#HOOK_TABLE,d2
AtEntry:
	move.w	(a0)+,d0
	bmi.s	WordTable
	cmp.w	d0,d3
	bcc.s	NoEntry
	lsl.w	#2,d3
	move.l	0(a0,d3.w),d1
	bsr.s	CallCode
	bra.s	NoEntry
WordTable:
	neg.w	d0
	cmp.w	d0,d3
	bcc.s	NoEntry
	add.w	d3,d3
	move.w	0(a0,d3.w),d1
	bsr.s	CallWord
NoEntry:
	OWN	CollForth
	moveq	#HOOK_COLLISION,d2
	bra	RunHooks

* Runs the word d1 for the owner a3, unless it is 0. Keeps every register.
CallWord:
	tst.w	d1
	beq.s	Called
	movem.l	d0-d7/a0-a6,-(sp)
	bsr.s	Arguments
AtWord:	move.l	Extras_WORDS(a5),d3	; a routine that stands in for Forth, if there is one
	beq.s	Returned
	bra.s	Call

* Runs the code at d1 for the owner a3, unless that is null. Keeps every register.
CallCode:
	tst.l	d1
	beq.s	Called
	movem.l	d0-d7/a0-a6,-(sp)
	bsr.s	Arguments
AtCode:	move.l	d1,d3
Call:	move.l	d3,a2
	move.w	sr,-(sp)
	or.w	#$0700,sr
	jsr	(a2)
	move.w	(sp)+,sr
Returned:
	movem.l	(sp)+,d0-d7/a0-a6
Called:	rts

* A hook gets its arguments in a0, a1 and d0, and finds the blitter at rest.
Arguments:
	move.l	a1,a0
	move.l	W_Other(a5),a1
	move.l	W_Mask(a5),d0
	WAITBLIT
	rts

* Selects a3 as the owner and the one argument of hooks that are not an object's.
OwnHooks:
	move.l	a3,a1
	clr.l	W_Other(a5)
	clr.l	W_Mask(a5)
	rts

* Runs each installed slice's BeforeForth.
RunSliceHooks:
	move.l	Extras_BASE(a5),a0
	move.l	Base_TOP_SLICE(a0),d7
	beq.s	Called
NextSlice:
	move.l	d7,a3
	move.l	Slice_BELOW(a3),d7
	tst.w	Slice_INSTALLED(a3)
	beq.s	SliceDone
	bsr.s	OwnHooks
	move.w	Slice_BEFORE_FORTH(a3),d1
	moveq	#HOOK_BEFORE,d2
	bsr	CallWord
SliceDone:
	tst.l	d7
	bne.s	NextSlice
	rts

* Gives each motor its turn. One that has been removed has left a null in the table.
RunMotors:
	moveq	#0,d7
	lea	Extras_MOTORS(a5),a4
	bra.s	MoreMotors
NextMotor:
	move.l	(a4),d0
	beq.s	MotorDone
	move.l	d0,a3
	bsr.s	RunMotor
	cmp.l	(a4),a3
	bne.s	MotorDone
	cmp.w	#REMOVE,Motor_FLAGS(a3)
	bne.s	MotorDone
	clr.l	(a4)
MotorDone:
	addq.l	#4,a4
	addq.w	#1,d7
MoreMotors:
	cmp.w	Extras_MOTOR_COUNT(a5),d7
	bcs.s	NextMotor
	rts

* The turn of the motor at a3, which the table has at a4. Keeps d7.
RunMotor:
	cmp.w	#REMOVE,Motor_FLAGS(a3)
	beq.s	MotorRests
	tst.w	Motor_SKIP_COUNT(a3)
	beq.s	MotorRuns
	subq.w	#1,Motor_SKIP_COUNT(a3)
MotorRests:
	rts
MotorRuns:
	move.w	Motor_SKIP_TIMER(a3),Motor_SKIP_COUNT(a3)
	bsr	OwnHooks
	lea	Motor_BEFORE_FORTH(a3),a0
	moveq	#HOOK_BEFORE,d2
	bsr.s	MotorHooks
	cmp.l	(a4),a3
	bne.s	MotorRests
	tst.w	Motor_COUNT_DOWN(a3)
	beq.s	MotorAfter
	subq.w	#1,Motor_COUNT_DOWN(a3)
	bne.s	MotorAfter
	move.w	Motor_CD_FLAGS(a3),Motor_FLAGS(a3)
	lea	Motor_CD_FORTH(a3),a0
	moveq	#HOOK_COUNTDOWN,d2
	bsr.s	MotorHooks
MotorAfter:
	move.w	Motor_FLAGS(a3),d0
	beq.s	MotorRests
	addq.w	#-REMOVE,d0
	beq.s	MotorRests
	lea	Motor_AFTER_FORTH(a3),a0
	moveq	#HOOK_AFTER,d2

* Runs the motor's pair at a0, for as long as it is installed.
MotorHooks:
	cmp.l	(a4),a3
	bne.s	MotorRests
	move.w	(a0)+,d1
	bsr	CallWord
	cmp.l	(a4),a3
	bne.s	MotorRests
	move.l	(a0),d1
	bra	CallCode
