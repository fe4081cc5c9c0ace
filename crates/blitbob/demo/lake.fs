\ Everything here repeats after 400 frames, so that the animation loops.

\ A hook: what flies off at the right comes back from the left.
: COME-ROUND ( anim-l -- )
  SpriteAnim_XPos D+ DDUP @L 340 > IF -400 -ROT +!L ELSE DDROP THEN ;

\ A smooth swing from 0 to size and back, a parabola each way.
: SWING ( phase size -- n )
  SWAP 400 MOD DUP 200 > IF 400 SWAP - THEN
  DUP 100 > IF 200 SWAP - DUP * OVER 20000 */ - ELSE DUP * 20000 */ THEN ;

: AFTER ( frames -- phase ) FRAMECOUNT@ 400 MOD + ;

: PLACE ( x y sprite-l -- )
  SETSTRUCTURE1  SpriteCtrl_YPos STRUCTURE1 !L  SpriteCtrl_XPos STRUCTURE1 !L ;

: DRIFT
  BEGIN
    0 AFTER 44 SWING 76 +     100 AFTER 30 SWING 44 +  near-balloon PLACE
    260 AFTER 24 SWING 22 +   20 AFTER 22 SWING 30 +   middle-balloon PLACE
    140 AFTER 12 SWING 190 +  300 AFTER 10 SWING 80 +  far-balloon PLACE
    60 AFTER 50 SWING 90 +    186                      boat PLACE
    WAITFRAME
  AGAIN ;

DRIFT
