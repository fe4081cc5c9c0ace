\ Everything here repeats after 360 frames, so that the animation loops.

\ A hook: what flies off at the right comes back from the left.
: COME-ROUND ( anim-l -- )
  SpriteAnim_XPos D+ DDUP @L 316 > IF -360 -ROT +!L ELSE DDROP THEN ;

\ A smooth swing from 0 to size and back, a parabola each way.
: SWING ( phase size -- n )
  SWAP 360 MOD DUP 180 > IF 360 SWAP - THEN
  DUP 90 > IF 180 SWAP - DUP * OVER 16200 */ - ELSE DUP * 16200 */ THEN ;

: AFTER ( frames -- phase ) FRAMECOUNT@ 360 MOD + ;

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
