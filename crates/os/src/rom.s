* The stand-in's 68000 code: whatever waits, or calls the program back. The rest is native.
* `.ci/assembler --write` makes rom.hex of it.

CUSTOM	equ	$dff000
DMACONR	equ	$002
VPOSR	equ	$004
INTENAR	equ	$01c
INTREQR	equ	$01e
INTREQ	equ	$09c
* These are in layout.rs too.
EXECBASE equ	$f10800
INT_VECTORS equ	84
CIA_ICR	equ	64
CIA_MASK equ	68
CIA_PENDING equ	69
CIA_OWNERS equ	72
CHAIN_BIT equ	14

* Where each routine is, in the order of `Routine` in rom.rs.
	dc.l	level1,level2,level3,level4,level5,level6
	dc.l	servers,cia,again,return,waitblit,waittof,delay,emit
	dc.l	booted,exited,debugger,formatted,copy

* An interrupt runs the vector of each of its bits that is pending, the highest first.
level1:	movem.l	d0-d3/a0-a2/a5-a6,-(sp)
	moveq	#0,d2
	moveq	#2,d3
	bra.s	dispatch
level2:	movem.l	d0-d3/a0-a2/a5-a6,-(sp)
	moveq	#3,d2
	moveq	#3,d3
	bra.s	dispatch
level3:	movem.l	d0-d3/a0-a2/a5-a6,-(sp)
	moveq	#4,d2
	moveq	#6,d3
	bra.s	dispatch
level4:	movem.l	d0-d3/a0-a2/a5-a6,-(sp)
	moveq	#7,d2
	moveq	#10,d3
	bra.s	dispatch
level5:	movem.l	d0-d3/a0-a2/a5-a6,-(sp)
	moveq	#11,d2
	moveq	#12,d3
	bra.s	dispatch
level6:	movem.l	d0-d3/a0-a2/a5-a6,-(sp)
	moveq	#13,d2
	moveq	#14,d3
dispatch:
	lea	CUSTOM,a0
	move.w	INTENAR(a0),d1
	btst	#14,d1
	beq.s	dispatched
	and.w	INTREQR(a0),d1
pending:
	btst	d3,d1
	bne.s	vector
	subq.w	#1,d3
	cmp.w	d2,d3
	bge.s	pending
dispatched:
	movem.l	(sp)+,d0-d3/a0-a2/a5-a6
	rte
vector:	lea	EXECBASE,a6
	moveq	#12,d0
	mulu	d3,d0
	movem.l	INT_VECTORS(a6,d0.w),a1/a5
	move.l	a5,d0
	bne.s	handled
	bset	d3,d0
	move.w	d0,INTREQ(a0)
	bra.s	next
handled:
	jsr	(a5)
next:	subq.w	#1,d3
	cmp.w	d2,d3
	bge.s	dispatch
	bra.s	dispatched

* Calls the servers in the list at A1 until one returns with Z clear, then clears the request.
servers:
	move.l	a2,-(sp)
	move.w	CHAIN_BIT(a1),-(sp)
	move.l	(a1),a2
server:	move.l	(a2),-(sp)
	beq.s	served
	movem.l	14(a2),a1/a5
	lea	CUSTOM,a0
	lea	EXECBASE,a6
	jsr	(a5)
	move.l	(sp)+,a2
	beq.s	server
	subq.l	#4,sp
served:	addq.l	#4,sp
	move.w	(sp)+,CUSTOM+INTREQ
	move.l	(sp)+,a2
	rts

* The server of the CIA resource at A1: calls the owner of each flag that is set and enabled.
cia:	movem.l	d2-d3/a2,-(sp)
	move.l	a1,a2
	move.l	CIA_ICR(a2),a0
	move.b	(a0),d2
	or.b	CIA_PENDING(a2),d2
	and.b	#$1f,d2
	move.b	d2,CIA_PENDING(a2)
	and.b	CIA_MASK(a2),d2
	eor.b	d2,CIA_PENDING(a2)
	btst	#3,d2
	beq.s	flags
* The keyboard waits for an answer.
	bset	#6,$100(a0)
	bclr	#6,$100(a0)
flags:	lea	CIA_OWNERS(a2),a2
flag:	move.l	(a2)+,d0
	lsr.b	#1,d2
	bcc.s	unset
	tst.l	d0
	beq.s	unset
	move.l	d0,a1
	movem.l	14(a1),a1/a5
	lea	CUSTOM,a0
	lea	EXECBASE,a6
	jsr	(a5)
unset:	tst.b	d2
	bne.s	flag
	movem.l	(sp)+,d2-d3/a2
	moveq	#0,d0
	rts

* A call that must wait returns here and so to itself, which lets interrupts in.
again:	nop
return:	rts

waitblit:
	btst	#6,CUSTOM+DMACONR
blitting:
	btst	#6,CUSTOM+DMACONR
	bne.s	blitting
	rts

* It watches the beam, since programs call it with interrupts off.
waittof:
	moveq	#1,d1
delay:	tst.l	d1
	ble.s	delayed
upper:	btst	#0,CUSTOM+VPOSR+1
	beq.s	upper
lower:	btst	#0,CUSTOM+VPOSR+1
	bne.s	lower
	subq.l	#1,d1
	bra.s	delay
delayed:
	rts

* RawDoFmt's second half: gives the D1 bytes at A0 to the routine at A2, and returns D0.
emit:	movem.l	d0/a0/a2-a5,-(sp)
	lea	-1(a0,d1.l),a4
	move.l	a4,-(sp)
	move.l	a0,-(sp)
character:
	move.l	(sp),a0
	cmp.l	4(sp),a0
	bhi.s	emitted
	moveq	#0,d0
	move.b	(a0)+,d0
	move.l	a0,(sp)
	move.l	16(sp),a2
	jsr	(a2)
	bra.s	character
emitted:
	addq.l	#8,sp
	movem.l	(sp)+,d0/a0/a2-a5
formatted:
	dc.w	$a000
	rts

* CopyMem of D0 bytes from A0 to A1, where one of them is not RAM: programs copy registers too.
copy:	btst	#0,d0
	bne.s	copybyte
copyword:
	move.w	(a0)+,(a1)+
	subq.l	#2,d0
	bne.s	copyword
	rts
copybyte:
	move.b	(a0)+,(a1)+
	subq.l	#1,d0
	bne.s	copybyte
	rts

* Traps: the boot block has returned, a program has, and Bartman's kit calls its debugger.
booted:	dc.w	$a000
exited:	dc.w	$a000
debugger:
	dc.w	$a000
	rts
