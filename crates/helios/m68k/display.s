* The swap. Each of the two Copper lists is made beforehand, and has for each slice a run of MOVEs
* that place its view. A pass changes only those.

* The values of those MOVEs, from the one for DDFSTRT.
P_BPLCON2	equ	-2		; only in dual playfields
P_DDFSTRT	equ	2
P_DDFSTOP	equ	6
P_BPLCON1	equ	10
P_Modulos	equ	14
P_Pointers	equ	22

Swap:	move.l	Extras_BASE(a5),a4
	addq.l	#1,Base_FRAMECOUNT(a4)
	move.l	Base_TOP_SLICE(a4),d0
	beq.s	Shown
SwapOne:
	move.l	d0,a1
	tst.w	Slice_BUFFERING(a1)
	beq.s	Swapped
	eori.w	#1,Slice_NEXT_BUFFER(a1)
Swapped:
	move.l	Slice_BELOW(a1),d0
	bne.s	SwapOne

* Shows each slice's finished buffer from the next vertical blank. a4 is the base structure.
Show:
AtRelist:
	eori.w	#1,Display_SECOND_LIST(a4)
	moveq	#0,d7
	lea	Display_LISTS(a4),a3
	tst.w	Display_SECOND_LIST(a4)
	beq.s	FirstList
	moveq	#4,d7
	lea	LIST_SIZE(a3),a3
FirstList:
	move.l	Base_TOP_SLICE(a4),d0
PlaceOne:
	move.l	d0,a1
	moveq	#-1,d0			; no view, so that Rust would make this list afresh
	move.l	d0,Slice_LISTED_1(a1,d7.w)
	lea	Slice_MOVES_1(a1),a0
	move.l	0(a0,d7.w),d0
	beq.s	Placed
	move.l	d0,a2
	bsr.s	PlaceView
Placed:	move.l	Slice_BELOW(a1),d0
	bne.s	PlaceOne
	move.l	a3,COP1LC(a6)
Shown:	rts

* Points the MOVEs at a2 at the view of the slice at a1. Keeps a1, a3, a4 and d7.
PlaceView:
	moveq	#0,d0
	tst.w	Slice_BUFFERING(a1)
	beq.s	Finished
	tst.w	Slice_NEXT_BUFFER(a1)
	bne.s	Finished
	moveq	#4,d0
Finished:
	move.l	Slice_BUFFER_1(a1,d0.w),a0
	movem.w	Slice_CORNER_1(a1,d0.w),d0-d1
* Eight slots fetch 16 lores pixels: one word of each plane, or two in hires.
	moveq	#0,d6			; 1 in hires
	moveq	#$38,d5
	cmp.w	#MODE_HIRES,Slice_MODE(a1)
	bne.s	Lores
	moveq	#1,d6
	moveq	#$3c,d5
Lores:	move.w	Slice_VIEW_SIZE(a1),d4
	add.w	d6,d4
	lsr.w	d6,d4
	ATMOST	#320,d4
	add.w	#15,d4
	lsr.w	#4,d4			; the groups of eight slots
	moveq	#15,d3
	and.w	d0,d3
	lsr.w	d6,d3			; the lores pixels that are scrolled out of sight
	lsr.w	#4,d0			; the first word
	tst.w	d3
	bne.s	Delayed
* Two playfields share their fetch, so both always begin early.
	tst.l	Slice_FRONT(a1)
	beq.s	Fetched
	subq.w	#1,d0
	bra.s	Early
Delayed:
	moveq	#16,d2
	lsr.w	d6,d2
	sub.w	d3,d2
	move.w	d2,d3			; the delay
Early:	sub.w	d6,d0
	addq.w	#1,d4
	subq.w	#8,d5
Fetched:
	ATLEAST	#2,d4			; a DDFSTOP that equals DDFSTRT is missed
	move.w	d5,P_DDFSTRT(a2)
	move.w	d4,d2
	lsl.w	#3,d2
	add.w	d5,d2
	subq.w	#8,d2
	move.w	d2,P_DDFSTOP(a2)
	move.w	d3,d2
	lsl.w	#4,d2
	move.l	Slice_FRONT(a1),d5
	beq.s	OwnDelay
	cmp.l	d5,a1
	beq.s	FrontField
	exg	d5,a1			; the front field's delay is in its own MOVE
	add.w	d7,a1
	move.l	Slice_MOVES_1(a1),a1
	moveq	#15,d3
	and.w	P_BPLCON1(a1),d3
	move.l	d5,a1
	bra.s	OwnDelay
FrontField:
	move.w	Slice_BPLCON2(a1),P_BPLCON2(a2)
OwnDelay:
	or.w	d3,d2
	move.w	d2,P_BPLCON1(a2)
	move.w	bm_BytesPerRow(a0),d2
	mulu	d2,d1
	add.w	d4,d4
	lsl.w	d6,d4
	sub.w	d4,d2
	move.w	d2,P_Modulos(a2)
	move.w	d2,P_Modulos+4(a2)
	ext.l	d0
	add.l	d0,d1
	add.l	d0,d1
	move.b	bm_Depth(a0),d2
	addq.l	#bm_Planes,a0
	lea	P_Pointers(a2),a2
PointPlane:
	move.l	(a0)+,d0
	add.l	d1,d0
	move.w	d0,4(a2)
	swap	d0
	move.w	d0,(a2)
	addq.l	#8,a2
	subq.b	#1,d2
	bne.s	PointPlane
	rts
