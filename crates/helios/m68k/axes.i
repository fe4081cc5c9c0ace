* Motion along one axis. \1 is 0 for x and 2 for y; motion.s has the rarer parts.

* Fetches, adds, wraps and clamps the position, and adds its VisiHit bits to d5.
* a1 is the slice, and d7 the flags in force.
ADVANCE	macro
	move.w	C_XPos+\1(a4),d1
	move.l	C_XPosPtr+2*\1(a4),d0
	beq.s	fetched\@
	move.l	d0,a0
	move.w	(a0),d1
fetched\@:
	move.l	C_XAdd+2*\1(a4),d0
	beq.s	added\@
	cmp.w	#STILL,d7
	beq.s	added\@
	move.l	d0,a0
	add.w	(a0),d1
added\@:
	move.w	C_WrapCorrect(a4),d0
	or.w	C_VisiZone(a4),d0
	or.w	C_PtrUpdate(a4),d0
	beq.s	free\@
	moveq	#\1,d4
	bsr	Confine
free\@:	move.w	d1,C_XPos+\1(a4)
	move.w	d1,W_Moved+\1(a5)
	endm

* Sets the render position and the entry's two edges, taking up any change that a hook has made
* since the move. Clears d6 if the object misses the view. a1 is the slice.
PLACE	macro
	moveq	#\1,d4
	move.w	C_XPos+\1(a4),d1
	cmp.w	W_Moved+\1(a5),d1
	beq.s	same\@
	bsr	Wrap
	bsr	StorePosition
same\@:	bsr	Render
	move.w	d2,C_RenderXPos+\1(a4)
	move.w	d2,E_Left+2*\1(a2)
	move.w	W_View+\1(a5),d0
	move.w	d2,d3
	add.w	W_Size+\1(a5),d3
	bvc.s	fits\@
	move.w	#$7fff,d3
fits\@:	move.w	d3,E_Right+2*\1(a2)
	cmp.w	d0,d3
	ble.s	misses\@
	add.w	Slice_VIEW_SIZE+\1(a1),d0
	cmp.w	d0,d2
	blt.s	meets\@
misses\@:
	moveq	#0,d6
meets\@:
	endm
