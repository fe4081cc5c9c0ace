* The names and the macros that all of the handler shares.

CUSTOM	equ	$dff000
DMACONR	equ	$002
VPOSR	equ	$004
INTENAR	equ	$01c
INTREQR	equ	$01e
BLTCON0	equ	$040
BLTCON1	equ	$042
BLTAFWM	equ	$044
BLTCPT	equ	$048
BLTAPT	equ	$050
BLTSIZE	equ	$058
BLTCMOD	equ	$060
BLTAMOD	equ	$064
COP1LC	equ	$080
COPJMP1	equ	$088
DMACON	equ	$096
INTENA	equ	$09a
INTREQ	equ	$09c
VERTB	equ	5
INTEN	equ	14
BBUSY	equ	6		; in the high byte of DMACONR
BZERO	equ	5

* Values of Flags, VisiZone and DispZone.
NORMAL	equ	1
STILL	equ	-1
HIDDEN	equ	-2
REMOVE	equ	-3
CLAMP	equ	-4
NO_SAVE	equ	6
NO_RESTORE_ONCE	equ	8

* A BitMap. Its pad word holds the width in pixels.
bm_BytesPerRow	equ	0
bm_Rows	equ	2
bm_Depth	equ	5
bm_Width	equ	6
bm_Planes	equ	8

* A Rect.
r_X	equ	0
r_Y	equ	2
r_Width	equ	4
r_Height	equ	6

* An entry of the table: an object as this pass found it and placed it.
E_Left	equ	0
E_Right	equ	2		; the first column past it
E_Top	equ	4
E_Bottom	equ	6
E_Slice	equ	8		; null unless it has been placed
E_Record	equ	12
E_Object	equ	16
E_Control	equ	20
E_Birth	equ	24
E_Ticket	equ	28
E_Sprite	equ	32		; itself, or an animation's image
E_IsAnim	equ	36
E_OnScreen	equ	38

* Scratch variables. Pairs are x and y.
W_View	equ	0		; the view's corner
W_Size	equ	4		; of the sprite
W_Moved	equ	8		; where motion left it
W_Bitmap	equ	12		; the buffer being drawn
W_Buffer	equ	16		; its number, times 4
W_FromY	equ	18		; a transfer's first rows, and their number
W_ToY	equ	20
W_Rows	equ	22
W_Strides	equ	24		; of channels A, B and C
W_Plane	equ	30		; of channel A
W_Other	equ	34		; of channel C in a comparison; a hook's second argument
W_Mask	equ	38		; a hook's third argument
W_Touches	equ	42
W_TableEnd	equ	44

* The first read is for the A1000, whose BBUSY rises late.
WAITBLIT	macro
	tst.b	DMACONR(a6)
busy\@:	btst	#BBUSY,DMACONR(a6)
	bne.s	busy\@
	endm

* Sets a3 and a4 for the entry at a2.
SELECT	macro
	movem.l	E_Object(a2),a3-a4
	endm

* Points a0 at the field \1, which sprites and animations keep in different places.
OWN	macro
	lea	SpriteCtrl_\1(a3),a0
	tst.w	E_IsAnim(a2)
	beq.s	own\@
	lea	SpriteAnim_\1(a3),a0
own\@:
	endm

* Goes to \1 unless the object has been installed ever since its entry was made. Changes d0 and a0.
IFGONE	macro
	move.l	E_Record(a2),a0
	move.l	Record_TICKET(a0),d0
	cmp.l	E_Ticket(a2),d0
	bne	\1
	endm

* Goes to \1 if a hook has freed the object. Changes only d0.
IFFREED	macro
	move.l	a0,d0
	move.l	E_Record(a2),a0
	move.l	Record_BIRTH(a0),a0
	exg	a0,d0
	cmp.l	E_Birth(a2),d0
	bne	\1
	endm

* Gives in d0 the flags that decide movement and hiding: SPRITEFLAGS if that is not 0, unless the
* object's own ask for its removal. Changes a0.
PRESENCE	macro
	move.w	(a3),d0
	move.l	Extras_BASE(a5),a0
	tst.w	Base_SPRITEFLAGS(a0)
	beq.s	own\@
	cmp.w	#REMOVE,d0
	beq.s	own\@
	move.w	Base_SPRITEFLAGS(a0),d0
own\@:
	endm

* Raises the word \2 to at least \1.
ATLEAST	macro
	cmp.w	\1,\2
	bge.s	more\@
	move.w	\1,\2
more\@:
	endm

* Lowers the word \2 to at most \1.
ATMOST	macro
	cmp.w	\1,\2
	ble.s	less\@
	move.w	\1,\2
less\@:
	endm

* Acknowledges the vertical blank, or goes to \1 if that is not what has interrupted. It may have
* been masked since the 68000 last looked. Changes d0.
ACKNOWLEDGE	macro
	move.w	INTENAR(a6),d0
	btst	#INTEN,d0
	beq.s	\1
	and.w	INTREQR(a6),d0
	and.w	#1<<VERTB,d0
	beq.s	\1
	move.w	d0,INTREQ(a6)
	endm
