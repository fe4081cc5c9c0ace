\ Ready-made hooks. They work for sprites and for animations.

\ The animation that shows this sprite, or else the sprite itself.
: OWNER ( sprite -- l )
  DDUP SpriteCtrl_Anim INDEXD@L DFLAG IF DSWAP THEN DDROP ;

\ The address of the owner's own field, for any SpriteCtrl field from XPos on.
: OWNFIELD ( sprite offset -- l )
  SpriteCtrl_XPos D- DSWAP SpriteCtrl_ControlSection INDEXD@L D+ ;

\ Gives the velocity that XAdd or YAdd points to the sign of n, unless n is 0.
: STEER ( n sprite offset -- )
  OWNFIELD D@L DDUP D0<> 4 PICK 0<> AND
  IF DDUP @L ABS 4 ROLL 0< IF NEGATE THEN -ROT !L ELSE 3DROP THEN ;

\ For VisiForth: heads back into the zone.
: BOUNCE ( sprite -- )
  D>R DI SpriteCtrl_VisiHit OWNFIELD @L
  0 BTST SWAP 1 BTST ROT SWAP - DI SpriteCtrl_XAdd STEER
  2 BTST SWAP 3 BTST NIP - DR> SpriteCtrl_YAdd STEER ;

\ For CollForth: is removed.
: VANISH ( this other mask -- )
  DDDROP -3 -ROT OWNER SpriteCtrl_Flags INDEX!L ;

\ For CollForth: stops moving.
: HALT ( this other mask -- )
  DDDROP -1 -ROT OWNER SpriteCtrl_Flags INDEX!L ;

\ For CollForth: flashes for 16 frames, unless it is flashing already.
: BLINK ( this other mask -- )
  DDDROP DDUP SpriteCtrl_Flash OWNFIELD @L
  IF DDROP
  ELSE DDUP SpriteCtrl_FlashBit OWNFIELD 1!L 16 -ROT SpriteCtrl_Flash OWNFIELD !L
  THEN ;

\ A bit for each of Shift, Ctrl, Alt and the Amiga keys that is held.
0 VARIABLE QUALIFIER
