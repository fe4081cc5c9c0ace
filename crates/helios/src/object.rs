//! Objects: sprites and animations, as the handler keeps track of them.
//!
//! Each has a private record, found through a hash index of addresses. Nothing in the user's
//! structure leads to it, so no poke into a field can break the list or confuse an owner.

use blitbob_blitter::ChipAddr;

use crate::error::Result;
use crate::field::{NULL, Private, Stored, WILD, fits, peek, poke, private_fields};
use crate::heap::{self, Kind};
use crate::system::{FIRST_INSTALLED, INDEX, LAST_INSTALLED};
use crate::{AnimCtrl, Error, Field, Helios, Hook, Host, SpriteCtrl, erase};

const BUCKET_BITS: u32 = 9;
pub(crate) const INDEX_SIZE: u32 = 4 << BUCKET_BITS;

private_fields! { 0;
    /// The next older record in the same bucket.
    SIBLING: ChipAddr,
    ADDRESS: ChipAddr,
    IS_ANIM: bool,
    /// Tells this record from a later one in the same place.
    BIRTH: u32,
    /// Tells this installation from a later one; 0 if not installed.
    TICKET: u32,
    PREVIOUS: ChipAddr,
    NEXT: ChipAddr,
    SAVE_1: ChipAddr,
    SAVE_2: ChipAddr,
    /// A BitMap that INITSPRITE made for a sprite that came without a mask.
    pub(crate) MADE_MASK: ChipAddr,
    /// The entry of a SpriteSet that points to the sprite.
    pub(crate) SET_ENTRY: ChipAddr,
    pub(crate) WAS_ON_SCREEN: bool,
    /// The number of an animation's image on show, plus 1.
    pub(crate) SHOWN: u16,
    => RECORD_SIZE
}
pub(crate) const SAVES: [Private<ChipAddr>; 2] = [SAVE_1, SAVE_2];

/// A sprite or an animation. Fields are named as in SpriteCtrl for both.
#[derive(Clone, Copy)]
pub(crate) struct Object {
    pub address: ChipAddr,
    pub record: ChipAddr,
    pub is_anim: bool,
    birth: u32,
    ticket: u32,
}

/// Where SpriteAnim keeps a field that it shares with SpriteCtrl.
#[inline]
const fn offset_in_anim(offset: u32) -> u32 {
    // Each run of shared fields, by its first member, from the end of SpriteCtrl backwards.
    const RUNS: [(u32, u32); 5] = [
        (SpriteCtrl::XPos.offset(), AnimCtrl::XPos.offset()),
        (SpriteCtrl::RemForth.offset(), AnimCtrl::RemForth.offset()),
        (SpriteCtrl::BeforeForth.offset(), AnimCtrl::BeforeForth.offset()),
        (SpriteCtrl::CountDown.offset(), AnimCtrl::CountDown.offset()),
        (SpriteCtrl::CollForth.offset(), AnimCtrl::CollForth.offset()),
    ];
    let mut run = 0;
    while run < RUNS.len() {
        if offset >= RUNS[run].0 {
            return offset - RUNS[run].0 + RUNS[run].1;
        }
        run += 1;
    }
    AnimCtrl::Flags.offset()
}

impl Object {
    /// A sprite whose fields alone are wanted.
    pub fn unrecorded(address: ChipAddr) -> Self {
        Self { address, record: NULL, is_anim: false, birth: 0, ticket: 0 }
    }

    #[inline]
    pub fn load<H: Host + ?Sized>(host: &H, record: ChipAddr) -> Option<Self> {
        heap::holds(host, record, Kind::Record).then(|| Self {
            address: ADDRESS.get(host, record),
            record,
            is_anim: IS_ANIM.get(host, record),
            birth: BIRTH.get(host, record),
            ticket: TICKET.get(host, record),
        })
    }

    #[inline]
    pub fn address_of<T>(self, field: Field<SpriteCtrl, T>) -> ChipAddr {
        self.address + if self.is_anim { offset_in_anim(field.offset()) } else { field.offset() }
    }

    #[inline]
    pub fn get<T: Stored, H: Host + ?Sized>(self, host: &H, field: Field<SpriteCtrl, T>) -> T {
        peek(host, self.address_of(field))
    }

    #[inline]
    pub fn set<T: Stored, H: Host + ?Sized>(self, host: &mut H, f: Field<SpriteCtrl, T>, value: T) {
        poke(host, self.address_of(f), value);
    }

    #[cold]
    pub fn fault<S, T>(self, field: Field<S, T>, value: i64, problem: &'static str) -> Error {
        let structure = if self.is_anim { "animation" } else { "sprite" };
        Error::Field { structure, address: self.address, field: field.name(), value, problem }
    }

    /// A pointer that is either null or has that many bytes behind it.
    #[inline]
    pub fn pointer<H: Host + ?Sized>(
        self,
        host: &H,
        field: Field<SpriteCtrl, ChipAddr>,
        bytes: u32,
    ) -> Result<Option<ChipAddr>> {
        match self.get(host, field) {
            NULL => Ok(None),
            at if fits(host, at, bytes) => Ok(Some(at)),
            at => Err(self.fault(field, at.0.into(), WILD)),
        }
    }

    /// Whether no hook has freed it.
    #[inline]
    pub fn exists<H: Host + ?Sized>(self, host: &H) -> bool {
        heap::holds(host, self.record, Kind::Record) && BIRTH.get(host, self.record) == self.birth
    }

    /// Whether it was installed when it was looked up, and has been ever since.
    #[inline]
    pub fn is_running<H: Host + ?Sized>(self, host: &H) -> bool {
        self.ticket != 0 && TICKET.get(host, self.record) == self.ticket && self.exists(host)
    }
}

impl Helios {
    fn bucket(self, address: ChipAddr) -> ChipAddr {
        self.0 + INDEX + 4 * (address.0.wrapping_mul(0x9E37_79B1) >> (32 - BUCKET_BITS))
    }

    /// The object at `address`, and the link of the index that leads to it.
    fn search_index<H: Host + ?Sized>(
        self,
        host: &H,
        address: ChipAddr,
    ) -> Result<Option<(Object, ChipAddr)>> {
        self.check(host)?;
        let mut link = self.bucket(address);
        for _ in 0..host.ram().len() / RECORD_SIZE as usize {
            let record = peek(host, link);
            if record == NULL {
                return Ok(None);
            }
            let Some(object) = Object::load(host, record) else { break };
            if object.address == address {
                return Ok(Some((object, link)));
            }
            link = record + SIBLING.offset();
        }
        Err(Error::Damaged { what: "index of sprites", near: link })
    }

    pub(crate) fn find<H: Host + ?Sized>(self, host: &H, at: ChipAddr) -> Result<Option<Object>> {
        Ok(self.search_index(host, at)?.map(|(object, _)| object))
    }

    /// The object at `address`, or `None` if one could be there but has no record.
    fn find_kind<H: Host + ?Sized>(
        self,
        host: &H,
        address: ChipAddr,
        is_anim: bool,
    ) -> Result<Option<Object>> {
        let (expected, layout) = if is_anim {
            ("an animation", AnimCtrl::LAYOUT)
        } else {
            ("a sprite", SpriteCtrl::LAYOUT)
        };
        let foreign = heap::Block::find(host, address).is_some_and(|block| {
            !matches!(block.kind, Kind::User | Kind::Sprite) || block.room() < layout.size
        });
        match self.find(host, address)? {
            Some(object) if object.is_anim == is_anim => Ok(Some(object)),
            None if !foreign && fits(host, address, layout.size) => Ok(None),
            _ => Err(Error::BadHandle { address, expected }),
        }
    }

    /// Removes the object at `address` if it is installed. Null is accepted.
    pub(crate) fn remove_at<H: Host + ?Sized>(
        self,
        host: &mut H,
        address: ChipAddr,
        is_anim: bool,
    ) -> Result {
        if address != NULL
            && let Some(object) = self.find_kind(host, address, is_anim)?
        {
            self.remove(host, object)?;
        }
        Ok(())
    }

    /// The object at `address`, which gets a record if it has none.
    pub(crate) fn enrol<H: Host + ?Sized>(
        self,
        host: &mut H,
        address: ChipAddr,
        is_anim: bool,
    ) -> Result<Object> {
        if let Some(object) = self.find_kind(host, address, is_anim)? {
            return Ok(object);
        }
        let record = self.claim(host, RECORD_SIZE.into(), Kind::Record)?;
        let birth = self.serial(host);
        SIBLING.set(host, record, peek(host, self.bucket(address)));
        poke(host, self.bucket(address), record);
        ADDRESS.set(host, record, address);
        IS_ANIM.set(host, record, is_anim);
        BIRTH.set(host, record, birth);
        let object = Object { address, record, is_anim, birth, ticket: 0 };
        if object.get(host, SpriteCtrl::ID) == 0 {
            object.set(host, SpriteCtrl::ID, birth);
        }
        Ok(object)
    }

    /// The installed objects, oldest first.
    pub(crate) fn installed<H: Host + ?Sized>(self, host: &H) -> Result<Vec<Object>> {
        let mut objects = Vec::with_capacity(16);
        let (mut previous, mut record) = (NULL, FIRST_INSTALLED.get(host, self.0));
        while record != NULL {
            // A list whose every link is returned cannot loop.
            let object = Object::load(host, record)
                .filter(|_| PREVIOUS.get(host, record) == previous)
                .ok_or(Error::Damaged { what: "list of installed sprites", near: record })?;
            objects.push(object);
            (previous, record) = (record, NEXT.get(host, record));
        }
        Ok(objects)
    }

    /// Makes `second` follow `first` in the installed list. Null stands for an end of it.
    fn join<H: Host + ?Sized>(self, host: &mut H, first: ChipAddr, second: ChipAddr) {
        match first {
            NULL => FIRST_INSTALLED.set(host, self.0, second),
            _ => NEXT.set(host, first, second),
        }
        match second {
            NULL => LAST_INSTALLED.set(host, self.0, first),
            _ => PREVIOUS.set(host, second, first),
        }
    }

    pub(crate) fn link<H: Host + ?Sized>(self, host: &mut H, object: Object) {
        let ticket = self.serial(host);
        TICKET.set(host, object.record, ticket);
        WAS_ON_SCREEN.set(host, object.record, true);
        self.join(host, LAST_INSTALLED.get(host, self.0), object.record);
        self.join(host, object.record, NULL);
        object.set(host, SpriteCtrl::Running, 1);
    }

    /// Takes it off the list, and says whether it was on it.
    fn unlink<H: Host + ?Sized>(self, host: &mut H, object: Object) -> bool {
        let installed = self.take_off_list(host, object);
        if installed {
            object.set(host, SpriteCtrl::Running, 0);
            object.set(host, SpriteCtrl::OnScreen, 0);
        }
        installed
    }

    /// Takes it off the list and leaves its fields as they are. Says whether it was on it.
    fn take_off_list<H: Host + ?Sized>(self, host: &mut H, object: Object) -> bool {
        let installed = TICKET.get(host, object.record) != 0;
        if installed {
            self.join(host, PREVIOUS.get(host, object.record), NEXT.get(host, object.record));
            TICKET.set(host, object.record, 0);
        }
        installed
    }

    pub(crate) fn remove<H: Host + ?Sized>(self, host: &mut H, object: Object) -> Result {
        if self.unlink(host, object) {
            self.run_hooks(host, object, Hook::Remove)?;
        }
        Ok(())
    }

    /// Takes every sprite, or every animation, off the list without running hooks or changing fields.
    pub(crate) fn unlink_all<H: Host + ?Sized>(self, host: &mut H, anims: bool) -> Result {
        for object in self.installed(host)?.into_iter().filter(|object| object.is_anim == anims) {
            self.take_off_list(host, object);
        }
        Ok(())
    }

    pub(crate) fn free_object<H: Host + ?Sized>(self, host: &mut H, object: Object) -> Result {
        self.remove(host, object)?;
        // Its removal hook may have freed it, or installed it again.
        if object.exists(host) {
            self.unlink(host, object);
            self.forget(host, object)?;
            heap::release(host, object.address, Kind::Sprite);
            heap::release(host, object.address, Kind::User);
        }
        Ok(())
    }

    /// Frees the record of an object that is not installed, and all that the record owns.
    pub(crate) fn forget<H: Host + ?Sized>(self, host: &mut H, object: Object) -> Result {
        let Object { address, record, .. } = object;
        if let Some((_, link)) = self.search_index(host, address)? {
            poke(host, link, SIBLING.get(host, record));
        }
        erase::disown_saves(host, object);
        let mask = MADE_MASK.get(host, record);
        if mask != NULL && object.get(host, SpriteCtrl::MaskBMap) == mask {
            for field in [SpriteCtrl::MaskBMap, SpriteCtrl::MaskPlane, SpriteCtrl::CollPlane] {
                object.set(host, field, NULL);
            }
        }
        heap::release(host, mask, Kind::BitMap);
        let entry = SET_ENTRY.get(host, record);
        if entry != NULL && peek::<ChipAddr, H>(host, entry) == address {
            poke(host, entry, NULL);
        }
        // The 68000 code knows by this that it is gone.
        BIRTH.set(host, record, 0);
        heap::release(host, record, Kind::Record);
        Ok(())
    }
}
