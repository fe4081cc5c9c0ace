* A stand-alone Amiga program around the handler. It takes the machine over, plays a scene's
* events, and gives the machine back when the left mouse button is pressed. It needs Kickstart 1.3.

	include	offsets.i
	include	macros.i
	include	axes.i

* exec.library
Supervisor	equ	-30
Forbid	equ	-132
Permit	equ	-138
FindTask	equ	-294
GetMsg	equ	-372
ReplyMsg	equ	-378
WaitPort	equ	-384
CloseLibrary	equ	-414
OpenLibrary	equ	-552
AttnFlags	equ	296
pr_MsgPort	equ	92
pr_CLI	equ	172
* graphics.library
LoadView	equ	-222
WaitBlit	equ	-228
WaitTOF	equ	-270
OwnBlitter	equ	-456
DisownBlitter	equ	-462
gb_ActiView	equ	34
gb_copinit	equ	38

CIAAPRA	equ	$bfe001
LEFT_BUTTON	equ	6
CIABPRB	equ	$bfd100
DRIVES	equ	$78
MOTOR_OFF	equ	$80
LEVEL3	equ	$6c
BPLCON2	equ	$104
SPR0CTL	equ	$142
DMA_ON	equ	$87c0		; BLTPRI, and the bitplanes, the Copper and the blitter
INTERRUPT_ON	equ	$c020

Start:	bra.s	Main
* The exporter fills in Events, and finds the handler and the stand-in for Forth by these.
Events:	dc.l	0
	dc.w	Handler-Start,ReadyWord-Start

Main:	movem.l	d2-d7/a2-a6,-(sp)
	move.l	4.w,a6
* From Workbench a message comes first, which must be answered last.
	moveq	#0,d7
	sub.l	a1,a1
	jsr	FindTask(a6)
	move.l	d0,a2
	tst.l	pr_CLI(a2)
	bne.s	Started
	lea	pr_MsgPort(a2),a0
	jsr	WaitPort(a6)
	lea	pr_MsgPort(a2),a0
	jsr	GetMsg(a6)
	move.l	d0,d7
Started:
	moveq	#20,d6
	lea	GraphicsName(pc),a1
	moveq	#0,d0
	jsr	OpenLibrary(a6)
	tst.l	d0
	beq.s	Exit
	move.l	d0,a4
	bsr.s	Borrow
	move.l	a4,a1
	jsr	CloseLibrary(a6)
	moveq	#0,d6
Exit:	tst.l	d7
	beq.s	FromShell
	jsr	Forbid(a6)
	move.l	d7,a1
	jsr	ReplyMsg(a6)
FromShell:
	move.l	d6,d0
	movem.l	(sp)+,d2-d7/a2-a6
	rts

* Borrows the display and the blitter from the system, and plays. a4 is graphics.library.
Borrow:	jsr	Forbid(a6)
* From the 68010 on, the vectors may have been moved.
	sub.l	a3,a3
	btst	#0,AttnFlags+1(a6)
	beq.s	HasVectors
	lea	ReadVBR(pc),a5
	jsr	Supervisor(a6)
HasVectors:
	move.l	a4,a6
	move.l	gb_ActiView(a6),-(sp)
	sub.l	a1,a1
	jsr	LoadView(a6)
	jsr	WaitTOF(a6)
	jsr	WaitTOF(a6)
	jsr	OwnBlitter(a6)
	jsr	WaitBlit(a6)
	bsr.s	Play
	move.l	a4,a6
	jsr	DisownBlitter(a6)
	move.l	(sp)+,a1
	jsr	LoadView(a6)
	jsr	WaitTOF(a6)
	jsr	WaitTOF(a6)
	move.l	4.w,a6
	jmp	Permit(a6)

ReadVBR:
	dc.l	$4e7ab801		; movec vbr,a3
	rte

* Takes the hardware, until the button. a3 is the table of vectors. Keeps a4 and d7.
Play:	lea	CUSTOM,a6
	move.w	DMACONR(a6),-(sp)
	move.w	INTENAR(a6),-(sp)
	move.l	LEVEL3(a3),-(sp)
	movem.l	d7/a3-a4,-(sp)
	bsr	Silence
* DOS would have stopped the drives' motors some seconds after loading. A drive heeds that as it is selected.
	ori.b	#DRIVES+MOTOR_OFF,CIABPRB
	andi.b	#$ff-DRIVES,CIABPRB
	ori.b	#DRIVES,CIABPRB
* A sprite that has lost its DMA would show as a stripe.
	lea	SPR0CTL(a6),a0
	moveq	#7,d0
	moveq	#0,d1
Disarm:	move.w	d1,(a0)
	addq.l	#8,a0
	dbf	d0,Disarm
	move.w	d1,BPLCON2(a6)
	lea	OurInterrupt(pc),a0
	move.l	a0,LEVEL3(a3)
	move.l	ExtrasPointer(pc),a5
	move.l	Extras_BASE(a5),a4
	bsr	Show
	move.w	d1,COPJMP1(a6)
	move.w	#DMA_ON,DMACON(a6)
	move.w	#INTERRUPT_ON,INTENA(a6)
Playing:
	move.l	Events(pc),a0
	tst.b	V_Clicked(a0)
	beq.s	Playing
	bsr.s	Silence
	movem.l	(sp)+,d7/a3-a4
	move.l	(sp)+,LEVEL3(a3)
	move.l	gb_copinit(a4),COP1LC(a6)
	move.w	d0,COPJMP1(a6)
	move.l	(sp)+,d0
	or.l	#$80008000,d0
	move.w	d0,DMACON(a6)
	swap	d0
	move.w	d0,INTENA(a6)
	rts

* Turns every interrupt and all DMA off, above the display and with the blitter at rest.
Silence:
	move.w	#$7fff,INTENA(a6)
	WAITBLIT
NotTopYet:
	move.l	VPOSR(a6),d0
	and.l	#$1ff00,d0
	cmp.l	#$200,d0		; line 2 is in every frame
	bne.s	NotTopYet
	move.w	#$7fff,DMACON(a6)
	move.w	#$0070,INTREQ(a6)	; the three of level 3
	rts

* The level 3 interrupt. A scene's frame is a pass, or a video frame while the handler is off.
OurInterrupt:
	movem.l	d0-d7/a0-a6,-(sp)
	lea	CUSTOM,a6
	move.l	ExtrasPointer(pc),a5
	ACKNOWLEDGE	Served
	move.l	Events(pc),a0
* A long pass keeps the main loop from seeing a short click.
	btst	#LEFT_BUTTON,CIAAPRA
	bne.s	NoClick
	st	V_Clicked(a0)
NoClick:
	tst.b	V_Begun(a0)
	bne.s	InFrame
	bsr.s	BeginFrame
InFrame:
	bsr	VerticalBlank
	bne.s	FrameOver
	move.l	Extras_BASE(a5),a0
	move.w	Base_ON(a0),d0
	or.w	Base_IN_PASS(a0),d0
	bne.s	Served
FrameOver:
	move.l	Events(pc),a0
	clr.b	V_Begun(a0)
Served:	movem.l	(sp)+,d0-d7/a0-a6
	rte

* The events begin with these variables.
V_Frame	equ	0
V_Next	equ	4		; the offset of the next event
V_Begun	equ	8
V_Clicked	equ	9
* An event is a frame, an action, an address and a value.
ACTION_BYTE	equ	0
ACTION_WORD	equ	1
ACTION_LONG	equ	2
ACTION_INSTALL	equ	3
EVENT_SIZEOF	equ	14

* Counts a frame, and applies its events. a0 is their table.
BeginFrame:
	st	V_Begun(a0)
	addq.l	#1,V_Frame(a0)
NextEvent:
	move.l	Events(pc),a0
	move.l	V_Next(a0),d0
	lea	0(a0,d0.l),a1
	move.l	(a1)+,d0
	cmp.l	V_Frame(a0),d0
	bne.s	NoEvent
	add.l	#EVENT_SIZEOF,V_Next(a0)
	move.w	(a1)+,d1
	move.l	(a1)+,a0
	move.l	(a1),d0
	pea	NextEvent(pc)
	subq.w	#ACTION_WORD,d1
	bmi.s	StoreByte
	beq.s	StoreWord
	subq.w	#ACTION_LONG-ACTION_WORD,d1
	bne.s	InstallOrRemove
	move.l	d0,(a0)
NoEvent:
	rts
StoreByte:
	move.b	d0,(a0)
	rts
StoreWord:
	move.w	d0,(a0)
	rts

* Installs the object of the record at a0 if d0 is not 0, and otherwise removes it.
InstallOrRemove:
	move.l	Extras_TABLE(a5),a2
	bsr	FillEntry
	tst.l	d0
	bne.s	Install
	tst.l	E_Ticket(a2)
	bne	Remove
	rts
Install:
	tst.l	E_Ticket(a2)
	bne.s	NoEvent
	move.l	Extras_BASE(a5),a1
	addq.l	#1,Base_SERIAL(a1)
	move.l	Base_SERIAL(a1),Record_TICKET(a0)
	move.w	#1,Record_WAS_ON_SCREEN(a0)
	clr.w	Record_SHOWN(a0)
	move.w	#1,C_Running(a4)
	move.l	Base_LAST_INSTALLED(a1),d0
	move.l	a0,d1
	bsr	Join
	move.l	d1,d0
	moveq	#0,d1
	bsr	Join
	tst.w	E_IsAnim(a2)
	beq.s	StandsAlone
	clr.w	SpriteAnim_Status(a3)
	bra	FindImage
StandsAlone:
	move.l	a3,E_Sprite(a2)
	bra	Lend

* The ready-made Forth hooks, numbered 2, 4, 6 and 8 in d1. a0 is the sprite.
ReadyWord:
	move.l	SpriteCtrl_ControlSection(a0),a4
	move.l	SpriteCtrl_Anim(a0),d0
	beq.s	IsOwner
	move.l	d0,a0
IsOwner:
	subq.w	#4,d1
	bmi.s	Bounce
	beq.s	Vanish
	subq.w	#2,d1
	beq.s	Halt
* BLINK flashes for 16 passes, unless it is flashing already.
	tst.w	C_Flash(a4)
	bne.s	Steered
	move.w	#1,C_FlashBit(a4)
	move.w	#16,C_Flash(a4)
	rts
Vanish:	move.w	#REMOVE,(a0)
	rts
Halt:	move.w	#STILL,(a0)
	rts
* BOUNCE heads back into the zone.
Bounce:	move.w	C_VisiHit(a4),d1
	move.l	C_XAdd(a4),d0
	bsr.s	Steer
	lsr.w	#2,d1
	move.l	C_YAdd(a4),d0

* Turns the velocity at d0, if there is one, away from the edge in the two low bits of d1.
Steer:	beq.s	Steered
	move.l	d0,a0
	moveq	#3,d2
	and.w	d1,d2
	subq.w	#1,d2
	cmp.w	#2,d2
	bcc.s	Steered			; neither edge, or both
	move.w	(a0),d0
	bpl.s	HasSpeed
	neg.w	d0
HasSpeed:
	tst.w	d2
	beq.s	Inward
	neg.w	d0
Inward:	move.w	d0,(a0)
Steered:
	rts

GraphicsName:
	dc.b	'graphics.library',0,0

	include	pass.s
