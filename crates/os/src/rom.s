* The stand-in's 68000 code: whatever waits, or calls the program back. The rest is native.
* `.ci/assembler --write` makes rom.hex of it.

CUSTOM	equ	$dff000
DMACONR	equ	$002
INTENAR	equ	$01c
INTREQR	equ	$01e
COP2LC	equ	$084
INTREQ	equ	$09c
* These are in layout.rs too.
EXECBASE equ	$f10800
INT_VECTORS equ	84
CIA_ICR	equ	64
CIA_MASK equ	68
CIA_PENDING equ	69
CIA_OWNERS equ	72
GFXBASE	equ	$f11800
LOFLIST	equ	50
FRAMES	equ	$f00590
HANDLERS equ	$f005a0
CHAIN_BIT equ	14

* Where each routine is, in the order of `Routine` in rom.rs.
	dc.l	level1,level2,level3,level4,level5,level6
	dc.l	servers,cia,again,return,waitblit,0,delay,emit
	dc.l	booted,exited,debugger,formatted,copy,blank,key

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
* A key goes to input.device, unless the program has taken the flag. The keyboard waits for an answer.
	move.b	-$100(a0),d0
	bset	#6,$100(a0)
	bclr	#6,$100(a0)
	tst.l	CIA_OWNERS+12(a2)
	bne.s	flags
	bsr.s	input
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

* Hands the key in D0 to each input handler, until one gives back no event. The trap makes the event, in D0.
input:	move.l	a2,-(sp)
key:	dc.w	$a000
	move.l	HANDLERS,a2
handler:
	tst.l	d0
	beq.s	handed
	move.l	(a2),-(sp)
	beq.s	lasthandler
	move.l	d0,a0
	movem.l	14(a2),a1/a2
	jsr	(a2)
	move.l	(sp)+,a2
	bra.s	handler
lasthandler:
	addq.l	#4,sp
handed:	move.l	(sp)+,a2
	rts

* The vertical blank's server for graphics.library, whose Copper list ends with a jump to the second.
blank:	move.l	GFXBASE+LOFLIST,COP2LC(a0)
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

* Waits for D1 frames. The host counts them, since programs wait with interrupts off.
delay:	add.l	FRAMES,d1
delaying:
	cmp.l	FRAMES,d1
	bgt.s	delaying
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
