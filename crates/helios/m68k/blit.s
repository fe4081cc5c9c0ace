* From rectangles of pixels to blitter registers. A rectangle is x, y, width and height.

COPY	equ	$09f0		; BLTCON0 for D = A
DESC	equ	2

* Widens the rectangle d0 to d3 to the words that it touches.
WholeWords:
	add.w	d0,d2
	add.w	#15,d2
	and.w	#-16,d2
	and.w	#-16,d0
	sub.w	d0,d2
	rts

* Gives in d0 the offset of the word with the pixel (d0, d1) in the BitMap at a1. Changes only d1.
Locate:	asr.w	#4,d0
	add.w	d0,d0
	ext.l	d0
	mulu	bm_BytesPerRow(a1),d1
	add.l	d1,d0
	rts

* Copies d2 by d3 pixels in each plane, from the offset d0 in the BitMap at a0 to the offset d1 in
* the one at a1. Both ends are whole words. Keeps d7.
Copy:	lsr.w	#3,d2
	move.w	bm_BytesPerRow(a0),d4
	sub.w	d2,d4
	swap	d4
	move.w	bm_BytesPerRow(a1),d4
	sub.w	d2,d4
	lsr.w	#1,d2
	and.w	#63,d2
	lsl.w	#6,d3
	or.w	d2,d3
	move.b	bm_Depth(a1),d5
	addq.l	#bm_Planes,a0
	addq.l	#bm_Planes,a1
	moveq	#-1,d2
	WAITBLIT
	move.l	#COPY<<16,BLTCON0(a6)
	move.l	d2,BLTAFWM(a6)
	move.l	d4,BLTAMOD(a6)
CopyPlane:
	move.l	(a0)+,d2
	add.l	d0,d2
	move.l	(a1)+,d4
	add.l	d1,d4
	WAITBLIT
	movem.l	d2/d4,BLTAPT(a6)
	move.w	d3,BLTSIZE(a6)
	subq.b	#1,d5
	bne.s	CopyPlane
	rts

* Moves d2 columns from x = d0 to x = d1, of which one begins a word, by calling the routine at a0
* for each span. The rows, the strides and A's plane are in the W_ variables.
*
* A blit has one shift and two edge masks, and its shifter carries from row to row. A span is a run
* of columns for which those are enough. Most rectangles are one; one cut off at the left is two.
*
* The routine finds BLTCON1, the masks and the modulos written. It gets A's pointer in d0, the
* offsets for C in d1 and for B in d2, BLTCON1 in d3, a row's bytes in d5 and BLTSIZE in d7.
Transfer:
	move.l	a0,-(sp)
	movem.w	d0-d2,-(sp)
	bsr	Span
	beq.s	OneSpan
* Once the rest of its first source word is done, any run is one span.
	moveq	#15,d3
	and.w	d0,d3
	moveq	#16,d4
	sub.w	d3,d4
	ATMOST	d4,d2
	bsr	Span
OneSpan:
	move.w	d2,-(sp)
	move.w	W_Rows(a5),d7
	moveq	#0,d6
	btst	#1,d3
	beq.s	Ascending
	subq.w	#1,d2			; it starts from the last word of the last row
	add.w	d2,d0
	add.w	d2,d1
	move.w	d7,d6
	subq.w	#1,d6
Ascending:
	lsl.w	#6,d7
	move.w	d5,d2
	lsr.w	#1,d2
	and.w	#63,d2
	or.w	d2,d7
	WAITBLIT
	move.w	d3,BLTCON1(a6)
	move.l	d4,BLTAFWM(a6)
	movem.w	W_Strides(a5),a0-a1
	move.w	W_Strides+4(a5),d4
	sub.w	d5,a0
	sub.w	d5,a1
	sub.w	d5,d4
	move.w	d4,BLTCMOD(a6)
	move.w	a1,BLTCMOD+2(a6)
	move.w	a0,BLTAMOD(a6)
	move.w	d4,BLTAMOD+2(a6)
	lsr.w	#4,d1
	add.w	d1,d1
	ext.l	d1
	move.w	W_ToY(a5),d4
	add.w	d6,d4
	mulu	W_Strides+4(a5),d4
	add.l	d4,d1
	lsr.w	#4,d0
	add.w	d0,d0
	ext.l	d0
	move.l	d0,d2
	add.w	W_FromY(a5),d6
	beq.s	TopRow
	move.w	W_Strides+2(a5),d4
	mulu	d6,d4
	add.l	d4,d2
	move.w	W_Strides(a5),d4
	mulu	d6,d4
	add.l	d4,d0
TopRow:	add.l	W_Plane(a5),d0
	move.l	8(sp),a0
	jsr	(a0)
	move.w	(sp)+,d3
	movem.w	(sp)+,d0-d2
	move.l	(sp)+,a0
	add.w	d3,d0
	add.w	d3,d1
	sub.w	d3,d2
	bgt	Transfer
	rts

* Works out the blit that moves d2 columns from x = d0 to x = d1, and sets Z if a single one can.
* Gives BLTCON1 in d3, both masks in d4 and a row's bytes in d5. Keeps d0 to d2.
Span:	moveq	#15,d4
	and.w	d0,d4			; the unused bits before the pixels, in the source
	moveq	#15,d3
	and.w	d1,d3			; and in the target
	move.w	d3,d5
	add.w	d2,d5
	move.w	d5,d7
	neg.w	d7
	and.w	#15,d7			; those after them, in the target
	add.w	d7,d5
	lsr.w	#3,d5
	move.w	d4,d6
	add.w	d2,d6
	neg.w	d6
	and.w	#15,d6			; and in the source
	sub.w	d4,d3			; the shift if it ascends
	sub.w	d6,d7			; if it descends
	move.w	d3,a0
	add.w	d7,a0			; above 0 if the target spills into one more word
	add.w	d4,d4
	add.w	d6,d6
	move.w	Heads(pc,d4.w),d4
	move.w	Tails(pc,d6.w),d6
	tst.w	d3
	bmi.s	TryDescending
	bsr.s	Masks
	bne.s	TryDescending
	ror.w	#4,d3
	moveq	#0,d6
	rts

Heads:	dc.w	$ffff,$7fff,$3fff,$1fff,$0fff,$07ff,$03ff,$01ff
	dc.w	$00ff,$007f,$003f,$001f,$000f,$0007,$0003,$0001
Tails:	dc.w	$ffff,$fffe,$fffc,$fff8,$fff0,$ffe0,$ffc0,$ff80
	dc.w	$ff00,$fe00,$fc00,$f800,$f000,$e000,$c000,$8000

TryDescending:
	move.w	d7,d3
	bmi.s	Masked
	ror.w	#4,d3
	addq.w	#DESC,d3
	exg	d4,d6

* Joins the first mask d4 and the last mask d6 in d4, and sets Z. A word to spill into uses up the
* last mask, so then it fails, and changes nothing, if the far edge needs one.
Masks:	cmp.w	#0,a0
	ble.s	BothMasks
	cmp.w	#$ffff,d6
	bne.s	Masked
	moveq	#0,d6
BothMasks:
	swap	d4
	move.w	d6,d4
	moveq	#0,d6
Masked:	rts
