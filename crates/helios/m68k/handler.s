* The sprite handler in 68000 code.
*
* It works on the same structures as the Rust in ../src, file for file, and a property test holds
* the two equal. It has no absolute address of its own, and checks no field.
*
* Throughout:
*	a6	the custom chips
*	a5	the handler's Extras, which begin with its scratch variables (W_)
*	a4	the control section of the object whose turn it is (C_)
*	a3	that sprite or animation
*	a2	its entry in this pass's table (E_)
* A routine may change the data registers, a0 and a1, unless it says otherwise.
*
* The labels that begin with At are stops. An emulator breaks there, at no cost in time, to check
* fields, to take notes and to run Forth and Rust hooks. On an Amiga they do nothing.

	include	offsets.i
	include	macros.i
	include	axes.i
	include	pass.s
