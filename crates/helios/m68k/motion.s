* Wrapping, the zone and the render position, along the axis d4: 0 for x, 2 for y.
* a1 is the slice, and d1 the position. These routines keep a1 and d4 to d7, unless they say so.

* Wraps the position, holds it against the zone, and stores it. Adds its VisiHit bits to d5.
Confine:
	bsr.s	Wrap
	tst.w	C_VisiZone(a4)
	beq.s	StorePosition
	bsr	Render
	ext.l	d2
	lea	C_LeftZone(a4),a0
	add.w	d4,a0
	movem.w	0(a0,d4.w),d0/d3	; the two insets, as longs
	move.w	W_View(a5,d4.w),a0
	add.l	a0,d0			; the least that is inside
	neg.l	d3
	add.w	Slice_VIEW_SIZE(a1,d4.w),a0
	sub.w	W_Size(a5,d4.w),a0
	add.l	a0,d3			; the most
	move.l	d2,a0			; the nearest place inside
	cmp.l	d3,d2
	ble.s	NotBeyond
	move.l	d3,a0
	moveq	#2,d3
	lsl.w	d4,d3
	or.w	d3,d5
NotBeyond:
	cmp.l	d0,d2
	bge.s	NotBefore
	bset	d4,d5
NotBefore:
	cmp.w	#CLAMP,C_VisiZone(a4)
	bne.s	StorePosition
	cmp.l	d0,a0
	bge.s	Nearest
	move.l	d0,a0
Nearest:
	sub.w	d2,d1
	add.w	a0,d1
	bsr.s	Wrap

* Stores the position, through its pointer too if PtrUpdate asks for that.
StorePosition:
	move.w	d1,C_XPos(a4,d4.w)
	tst.w	C_PtrUpdate(a4)
	beq.s	Stored
	lea	C_XPosPtr(a4,d4.w),a0
	move.l	0(a0,d4.w),d0
	beq.s	Stored
	move.l	d0,a0
	move.w	d1,(a0)
Stored:	rts

* Keeps the position within the playfield, if WrapCorrect asks for that.
Wrap:	move.w	d4,d0
	lsr.w	#1,d0
	btst	d0,C_WrapCorrect+1(a4)
	beq.s	Stored
	move.w	Slice_PERIOD(a1,d4.w),d0
	bne.s	Modulo
	move.l	W_Bitmap(a5),a0
	move.w	bm_Width(a0),d0
	tst.w	d4
	beq.s	Modulo
	move.w	bm_Rows(a0),d0

* Brings the signed word d1 to within 0 and d0 less one. Changes nothing else.
Modulo:	cmp.w	d0,d1
	bcs.s	Stored
	ext.l	d1
	divs	d0,d1
	swap	d1
	tst.w	d1
	bpl.s	Stored
	add.w	d0,d1
	rts

* Gives in d2 the raster coordinate of the position: on a barrel, the repeat that meets the view.
* Keeps d1.
Render:	move.w	d1,d2
	add.w	C_XOrigin(a4,d4.w),d2
	tst.w	C_Relativity(a4)
	beq.s	Absolute
	add.w	W_View(a5,d4.w),d2
Absolute:
	move.w	Slice_PERIOD(a1,d4.w),d3
	beq.s	Rendered
	move.w	d4,d0
	lsr.w	#1,d0
	btst	d0,C_WrapCorrect+1(a4)
	beq.s	Rendered
	ext.l	d2
	ext.l	d3
	bsr.s	MeetsView
	bcs.s	Rendered
	add.l	d3,d2
	bsr.s	MeetsView
	bcs.s	Rendered
	sub.l	d3,d2
	sub.l	d3,d2
	bsr.s	MeetsView
	bcs.s	Rendered
	add.l	d3,d2
Rendered:
	rts

* Sets C if the object would meet the view at the long d2: if its last pixel is no further past
* the view's first than their two lengths allow. Changes only d0 and a0.
MeetsView:
	move.w	W_Size(a5,d4.w),a0
	subq.l	#1,a0
	move.l	a0,d0
	add.l	d2,a0
	sub.w	W_View(a5,d4.w),a0
	add.w	Slice_VIEW_SIZE(a1,d4.w),d0
	cmp.l	d0,a0
	rts
