//! The field tables of SpriteCtrl and SpriteAnim. Everything else about them is derived.

use std::mem::offset_of;

use blitbob_blitter::ChipAddr;
use bytemuck::{Pod, Zeroable};

use crate::{Basis, Field, FieldInfo, FieldType, Layout, Value};

#[rustfmt::skip]
macro_rules! field_type {
    (value Signed) => { i16 };
    (value Long) => { u32 };
    (value Pointer) => { ChipAddr };
    (value $word:ident) => { u16 };
    (stored Signed) => { pack1::I16BE };
    (stored Long) => { pack1::U32BE };
    (stored Pointer) => { pack1::U32BE };
    (stored $word:ident) => { pack1::U16BE };
}

macro_rules! structure {
    ($(#[$doc:meta])* $type:ident = $name:literal:
     $($field:ident $kind:ident $basis:ident $meaning:literal)*) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
        #[repr(C)]
        #[allow(non_snake_case, reason = "the manual's names")]
        pub struct $type {
            $($field: field_type!(stored $kind),)*
        }

        #[allow(non_upper_case_globals, clippy::doc_markdown, reason = "the manual's names")]
        impl $type {
            $(
                #[doc = $meaning]
                pub const $field: Field<Self, field_type!(value $kind)> =
                    Field::new(stringify!($field), offset_of!(Self, $field) as u32);
            )*

            /// The table of these fields.
            pub const LAYOUT: Layout = Layout {
                name: $name,
                size: size_of::<Self>() as u32,
                fields: &[$(FieldInfo {
                    name: stringify!($field),
                    offset: Self::$field.offset(),
                    kind: FieldType::$kind,
                    basis: Basis::$basis,
                    meaning: $meaning,
                }),*],
            };

            /// Reads a field.
            pub fn get<T: Value>(&self, field: Field<Self, T>) -> T {
                T::load(bytemuck::bytes_of(self), field.offset() as usize)
            }

            /// Writes a field.
            pub fn set<T: Value>(&mut self, field: Field<Self, T>, value: T) {
                value.store(bytemuck::bytes_of_mut(self), field.offset() as usize);
            }
        }
    };
}

/// Appends the control section, in which both structures end.
macro_rules! with_control_section {
    ($($head:tt)*) => { structure! { $($head)*
    XPos            Signed   Documented "Left edge, in raster pixels or, with Relativity, from the view's corner."
    YPos            Signed   Documented "Top edge, measured like XPos."
    RenderXPos      Signed   Documented "Output: the raster column of the left edge in the latest pass."
    RenderYPos      Signed   Documented "Output: the raster row of the top edge in the latest pass."
    XPosPtr         Pointer  Documented "If set, each pass takes XPos from the word here."
    YPosPtr         Pointer  Documented "If set, each pass takes YPos from the word here."
    XAdd            Pointer  Documented "If set, each pass adds the signed word here to XPos."
    YAdd            Pointer  Documented "If set, each pass adds the signed word here to YPos."
    XOrigin         Signed   Documented "Shifts drawing, zones and collisions to the right; XPos is unchanged."
    YOrigin         Signed   Documented "Shifts drawing, zones and collisions down; YPos is unchanged."
    CollHandler     Pointer  Documented "Must not be null for collisions with other objects. Never followed."
    CollTable       Pointer  Documented "A count, then a routine for each mask bit: CFAs if negative, code if positive."
    HitMask         Long     Documented "Meets other objects' MeMask. Bit 0 also meets the background."
    MeMask          Long     Documented "Meets other objects' HitMask."
    CollFlag        Signed   Documented "Not 0: takes part in collisions."
    CollideAlways   Signed   Documented "Not 0: collides outside the view too."
    DummyFlag       Signed   Documented "Not 0: moves and collides, but is never drawn."
    ID              Long     Reading    "Output: a serial number, given once if the field is 0. Never read."
    FrameMask       Long     Reading    "If not 0, rotates right each pass; the object sits out when bit 0 was clear."
    Flash           Unsigned Documented "Passes of flashing left; counts down to 0."
    FlashBit        Unsigned Documented "The number (0 to 15) of the bit of Flash that hides the object."
    Relativity      Signed   Documented "Not 0: the position is measured from the view, so it ignores scrolling."
    WrapCorrect     Unsigned Documented "Bit 0 wraps XPos round the playfield, bit 1 YPos."
    PtrUpdate       Signed   Documented "Not 0: the new position is stored through XPosPtr and YPosPtr."
    VisiZone        Signed   Documented "On leaving the zone: -4 clamps, -2 hides, -3 removes, others only call. 0: off."
    VisiHit         Unsigned Documented "Output: the zone edges crossed. Bits 0 to 3: left, right, top, bottom."
    VisiForth       Forth    Documented "Runs in each pass spent outside the zone, unless VisiZone is -4."
    VisiCode        Pointer  Documented "Machine code that runs after VisiForth."
    LeftZone        Signed   Documented "Pixels from the view's left edge in to the zone."
    RightZone       Signed   Documented "Pixels from the view's right edge in to the zone."
    UpZone          Signed   Documented "Pixels from the view's top edge in to the zone."
    DownZone        Signed   Documented "Pixels from the view's bottom edge in to the zone."
    DispZone        Signed   Documented "On leaving the view: -2 hides, -3 removes."
    DispForth       Forth    Reading    "Runs once on leaving the view, whatever DispZone holds."
    DispCode        Pointer  Reading    "Machine code that runs after DispForth."
    Running         Signed   Documented "Output: 1 from installation to removal."
    OnScreen        Signed   Reading    "Output: 1 if the rectangle meets the view and Flags does not hide it."
    UserDataPtr     Pointer  Documented "Yours."
    UserData1       Signed   Documented "Yours; by habit the x velocity."
    UserData2       Signed   Documented "Yours; by habit the y velocity."
    UserData3       Signed   Documented "Yours."
    UserData4       Signed   Documented "Yours."
    UserData5       Signed   Documented "Yours."
    UserData6       Signed   Documented "Yours."
    UserStatus      Signed   Documented "Yours."
    } };
}

with_control_section! {
    /// The 320 bytes behind a [`Sprite`](crate::Sprite), and the names of their fields.
    ///
    /// ```
    /// use blitbob_helios::SpriteCtrl;
    ///
    /// let mut ram = [0; 320];
    /// ram[204..206].copy_from_slice(&[0xFF, 0xFE]);
    /// assert_eq!(bytemuck::from_bytes::<SpriteCtrl>(&ram).get(SpriteCtrl::XPos), -2);
    /// ```
    SpriteCtrl = "SpriteCtrl":
    Flags           Signed   Documented "1 normal, -1 still, -2 hidden, -3 remove; 6 to 9 skip saving or restoring."
    ImgPlanes       Pointer  Documented "The plane pointers of the image that is drawn."
    TgtPlanes1      Pointer  Documented "The plane pointers of the slice's first buffer."
    TgtPlanes2      Pointer  Documented "Those of its second buffer, or of the first if it has only one."
    MaskPlane       Pointer  Documented "The plane that cuts the image out."
    BltSize         Unsigned Reading    "Output: BLTSIZE of the latest drawing blit."
    Channels        Unsigned Reading    "The USE bits of BLTCON0 for drawing: $0F00."
    Minterm         Unsigned Reading    "The minterm for drawing: $CA, with A the mask, B the image, C the buffer."
    TgtMod          Signed   Reading    "Output: BLTDMOD of the latest drawing blit."
    TgtBPR          Unsigned Reading    "Bytes in a row of the slice."
    Depth           Unsigned Reading    "Planes in the image."
    PlaneOnOff      Unsigned Reading    "For each plane that the image lacks, the bit drawn under the mask."
    LastXPos1       Signed   Reading    "Output: RenderXPos when last drawn in the first buffer."
    LastYPos1       Signed   Reading    "Output: RenderYPos when last drawn in the first buffer."
    LastXPos2       Signed   Reading    "Output: RenderXPos when last drawn in the second buffer."
    LastYPos2       Signed   Reading    "Output: RenderYPos when last drawn in the second buffer."
    Height          Unsigned Documented "Rows, 1 to 1024."
    Width           Unsigned Documented "Columns, 1 to 1008."
    DownLimit       Signed   Unused     "Private in HeliOS."
    RightLimit      Signed   Unused     "Private in HeliOS."
    BackDrop        Pointer  Reading    "Output: the backdrop BitMap of a triple-buffered slice."
    SaveBMap1       Pointer  Documented "Output: the BitMap that keeps the first buffer's background."
    SaveBMap2       Pointer  Documented "Output: the BitMap that keeps the second buffer's background."
    ImgBMap         Pointer  Documented "The image's BitMap. INITSPRITE takes ImgPlanes, Depth and BPR from it."
    TgtBMapPtr      Pointer  Unused     "Private in HeliOS."
    MaskBMap        Pointer  Documented "The mask's BitMap. INITSPRITE takes MaskPlane from it."
    SavePlanes1     Pointer  Documented "Output: the plane pointers of SaveBMap1."
    SavePlanes2     Pointer  Documented "Output: the plane pointers of SaveBMap2."
    TgtOff1         Long     Reading    "Output: byte offset of the first word last drawn in the first buffer."
    TgtOff2         Long     Reading    "Output: byte offset of the first word last drawn in the second buffer."
    Strip           Pointer  Unused     "Private in HeliOS."
    XOffPtr         Pointer  Reading    "Output: the word with the view's x. Storing there scrolls the slice."
    YOffPtr         Pointer  Reading    "Output: the word with the view's y. Storing there scrolls the slice."
    DSControl       Pointer  Documented "The slice that the sprite is locked to."
    DBFlag          Unsigned Reading    "Output: 0, 1 or 2 for single, double or triple buffering."
    XMargin         Signed   Reading    "Output: the slice's left and right margin."
    YMargin         Signed   Reading    "Output: the slice's top and bottom margin."
    CollPlane       Pointer  Documented "The plane that collides; a copy of the mask at first. Null: no collisions."
    CollMask        Pointer  Documented "The BitMap of CollPlane, which gives its row length."
    TgtMaskPlane    Pointer  Documented "The raster-sized plane for background collisions, or null."
    HSprite1        Pointer  Unused     "Private in HeliOS."
    HSprite2        Pointer  Unused     "Private in HeliOS."
    BPR             Unsigned Reading    "Bytes in a row of the image."
    CollHitMask     Long     Documented "Output: HitMask, as it was at the latest collision."
    CollMeMask      Long     Documented "Output: MeMask, likewise."
    CollForth       Forth    Documented "Runs at every collision, after the entry in CollTable."
    CollCode        Pointer  Documented "Machine code that runs after CollForth."
    AutoRemove      Signed   Unused     "Private in HeliOS."
    LeftZoneOffset  Signed   Unused     "Private in HeliOS."
    RightZoneOffset Signed   Unused     "Private in HeliOS."
    UpZoneOffset    Signed   Unused     "Private in HeliOS."
    DownZoneOffset  Signed   Unused     "Private in HeliOS."
    LowerBorder     Signed   Unused     "Private in HeliOS."
    RightBorder     Signed   Unused     "Private in HeliOS."
    CountDown       Unsigned Documented "If not 0, passes left until CDFlags is stored and CDForth runs."
    CDFlags         Signed   Documented "Goes into Flags when CountDown ends."
    CDForth         Forth    Documented "Runs when CountDown ends."
    CDCode          Pointer  Documented "Machine code that runs after CDForth."
    BeforeForth     Forth    Documented "Runs at the start of the sprite's turn."
    BeforeCode      Pointer  Documented "Machine code that runs after BeforeForth."
    AfterForth      Forth    Documented "Runs at the end of the sprite's turn."
    AfterCode       Pointer  Documented "Machine code that runs after AfterForth."
    DispRowTable    Pointer  Unused     "Private in HeliOS."
    SprRowTable     Pointer  Unused     "Private in HeliOS."
    RemForth        Forth    Documented "Runs when the sprite has been removed."
    RemCode         Pointer  Documented "Machine code that runs after RemForth."
    Anim            Pointer  Documented "Output: the animation that shows this sprite as an image, or null."
    ControlSection  Pointer  Reading    "Output: the address of the XPos that places it, its own or an animation's."
}

with_control_section! {
    /// The 178 bytes behind a [`SpriteAnim`](crate::SpriteAnim), and the names of their fields.
    ///
    /// ```
    /// use blitbob_helios::AnimCtrl;
    ///
    /// assert_eq!((AnimCtrl::LAYOUT.name, AnimCtrl::XPos.offset()), ("SpriteAnim", 62));
    /// ```
    AnimCtrl = "SpriteAnim":
    Flags           Signed   Documented "As for a sprite. Images go on changing at -1 and stop at -2."
    Speed           Unsigned Reading    "Each image shows for Speed + 1 passes."
    Skip            Signed   Documented "Images to step by: 0 stands still, 1 is normal."
    Count           Unsigned Reading    "Further passes for which the present image stays."
    Current         Unsigned Documented "The image that comes next, from 0."
    Frames          Unsigned Documented "Images in the cycle."
    Channel         Unsigned Unused     "Private in HeliOS."
    AnimControl     Signed   Reading    "1 plays once, 7 goes back and forth, 6 and all others loop."
    Image           Pointer  Documented "An array of pointers to initialised sprites, such as a SpriteSet plus 8."
    RemForth        Forth    Documented "Runs when the animation has been removed."
    RemCode         Pointer  Documented "Machine code that runs after RemForth."
    BeforeForth     Forth    Documented "Runs at the start of the animation's turn."
    BeforeCode      Pointer  Documented "Machine code that runs after BeforeForth."
    AfterForth      Forth    Documented "Runs at the end of the animation's turn."
    AfterCode       Pointer  Documented "Machine code that runs after AfterForth."
    CollForth       Forth    Documented "Runs at every collision, after the entry in CollTable."
    CollCode        Pointer  Documented "Machine code that runs after CollForth."
    Status          Unsigned Reading    "1 on the way back of AnimControl 7, else 0."
    AutoRemove      Signed   Unused     "Private in HeliOS."
    CountDown       Unsigned Documented "If not 0, passes left until CDFlags is stored and CDForth runs."
    CDFlags         Signed   Documented "Goes into Flags when CountDown ends."
    CDForth         Forth    Documented "Runs when CountDown ends."
    CDCode          Pointer  Documented "Machine code that runs after CDForth."
    ThisFrame       Pointer  Reading    "Output: the sprite on show."
}
