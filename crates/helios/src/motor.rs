//! Motors: routines of the user's that run at the end of every pass, with the blitter at rest.

use blitbob_blitter::ChipAddr;

use crate::error::{Result, require};
use crate::extras::{MOST_MOTORS, MOTOR_COUNT, MOTORS};
use crate::field::{NULL, Private, fits, handle, peek, poke, private_fields};
use crate::hook::Pair;
use crate::pass::REMOVE;
use crate::{Error, Field, Helios, Hook, Host};

private_fields! { 0;
    BEFORE_FORTH: u16,
    BEFORE_CODE: ChipAddr,
    AFTER_FORTH: u16,
    AFTER_CODE: ChipAddr,
    FLAGS: i16,
    COUNT_DOWN: u16,
    CD_FLAGS: i16,
    CD_FORTH: u16,
    CD_CODE: ChipAddr,
    SKIP_TIMER: u16,
    SKIP_COUNT: u16,
    => ID
}

handle! {
    /// The address of a motor: 56 cleared bytes anywhere in chip RAM, with its hooks filled in.
    ///
    /// ```
    /// # use blitbob_helios::{Error, Helios, Host, Motor};
    /// # fn example(host: &mut impl Host, helios: Helios, hook: u16) -> Result<(), Error> {
    /// let motor = Motor::at(helios.allocate(host, Motor::SIZE)?);
    /// motor.set(host, Motor::BeforeForth, hook);
    /// helios.install_motor(host, motor)?;
    /// # Ok(()) }
    /// ```
    #[doc(alias = "Coder")]
    Motor with Motor
}

macro_rules! public_fields {
    ($($name:ident: $type:ty = $field:ident, $meaning:literal;)*) => {
        #[allow(non_upper_case_globals, clippy::doc_markdown, reason = "the manual's names")]
        impl Motor {
            $(#[doc = $meaning] pub const $name: Field<Self, $type> = Field::new(stringify!($name), $field.offset());)*
            /// Its fields, by their names after `Coder_`.
            pub const FIELDS: &[(&str, u32)] = &[$((stringify!($name), $field.offset()),)* ("ID", ID), ("SIZEOF", Self::SIZE)];
        }
    };
}

public_fields! {
    BeforeForth: u16 = BEFORE_FORTH, "Runs at the start of the motor's turn.";
    BeforeCode: ChipAddr = BEFORE_CODE, "Machine code that runs after BeforeForth.";
    AfterForth: u16 = AFTER_FORTH, "Runs at the end of its turn, unless Flags is 0.";
    AfterCode: ChipAddr = AFTER_CODE, "Machine code that runs after AfterForth.";
    Flags: i16 = FLAGS, "0 leaves the After hooks out, and -3 removes the motor.";
    CountDown: u16 = COUNT_DOWN, "If not 0, turns left until CDFlags is stored and CDForth runs.";
    CDFlags: i16 = CD_FLAGS, "Goes into Flags when CountDown ends.";
    CDForth: u16 = CD_FORTH, "Runs when CountDown ends.";
    CDCode: ChipAddr = CD_CODE, "Machine code that runs after CDForth.";
    SkipTimer: u16 = SKIP_TIMER, "Passes that it sits out after each turn.";
    SkipCount: u16 = SKIP_COUNT, "Those of them that are left.";
}

impl Motor {
    /// Its size in bytes.
    pub const SIZE: u32 = 56;
}

/// A motor, and its place in the table, which a hook may empty.
#[derive(Clone, Copy)]
struct Turn {
    motor: Motor,
    place: ChipAddr,
}

impl Turn {
    fn goes_on<H: Host + ?Sized>(self, host: &H) -> bool {
        peek::<ChipAddr, H>(host, self.place) == self.motor.0
    }

    fn get<T: crate::field::Stored, H: Host + ?Sized>(self, host: &H, field: Private<T>) -> T {
        field.get(host, self.motor.0)
    }
}

impl Helios {
    fn motor_places<H: Host + ?Sized>(self, host: &H) -> impl Iterator<Item = ChipAddr> + use<H> {
        let table = self.extras(host).map(|at| (at, MOTOR_COUNT.get(host, at).min(MOST_MOTORS)));
        table
            .into_iter()
            .flat_map(|(at, count)| (0..count.into()).map(move |n: u32| at + MOTORS + 4 * n))
    }

    /// Adds a motor behind the others, unless it is installed. There is room for 64.
    #[doc(alias = "INSTALLMOTOR")]
    pub fn install_motor<H: Host + ?Sized>(self, host: &mut H, motor: Motor) -> Result {
        if !fits(host, motor.0, Motor::SIZE) {
            return Err(Error::BadHandle { address: motor.0, expected: "a motor" });
        }
        let extras = self.make_extras(host)?;
        let mut motors: Vec<ChipAddr> = self.motor_places(host).map(|at| peek(host, at)).collect();
        if motors.contains(&motor.0) {
            return Ok(());
        } else if motors.len() == MOST_MOTORS.into() {
            motors.retain(|&it| it != NULL);
        }
        require(motors.len() < MOST_MOTORS.into(), || {
            format!("there is room for {MOST_MOTORS} motors")
        })?;
        motors.push(motor.0);
        MOTOR_COUNT.set(host, extras, motors.len() as u16);
        self.motor_places(host).zip(motors).for_each(|(at, motor)| poke(host, at, motor));
        Ok(())
    }

    /// Stops a motor, if it is installed.
    #[doc(alias = "REMOVEMOTOR")]
    pub fn remove_motor<H: Host + ?Sized>(self, host: &mut H, motor: Motor) {
        for place in self.motor_places(host) {
            if (Turn { motor, place }).goes_on(host) {
                poke(host, place, NULL);
            }
        }
    }

    /// Stops every motor.
    #[doc(alias = "CLEARMOTORS")]
    pub fn clear_motors<H: Host + ?Sized>(self, host: &mut H) {
        self.motor_places(host).for_each(|at| poke(host, at, NULL));
    }

    /// Gives each motor its turn, and those too that their hooks install.
    pub(crate) fn run_motors<H: Host + ?Sized>(self, host: &mut H) -> Result {
        for n in 0.. {
            let Some(place) = self.motor_places(host).nth(n) else { break };
            let turn = Turn { motor: Motor(peek(host, place)), place };
            if turn.motor.0 != NULL {
                self.run_motor(host, turn)?;
                if turn.goes_on(host) && turn.get(host, FLAGS) == REMOVE {
                    poke(host, place, NULL);
                }
            }
        }
        Ok(())
    }

    fn run_motor<H: Host + ?Sized>(self, host: &mut H, turn: Turn) -> Result {
        let at = turn.motor.0;
        if turn.get(host, FLAGS) == REMOVE {
            return Ok(());
        } else if let Some(left) = turn.get(host, SKIP_COUNT).checked_sub(1) {
            SKIP_COUNT.set(host, at, left);
            return Ok(());
        }
        SKIP_COUNT.set(host, at, turn.get(host, SKIP_TIMER));
        let run = |host: &mut H, hook, field: Private<u16>| {
            self.run_pair(host, Pair { owner: at, hook, at: at + field.offset() }, |host| {
                turn.goes_on(host)
            })
        };
        run(host, Hook::Before, BEFORE_FORTH)?;
        if let Some(left) = turn.get(host, COUNT_DOWN).checked_sub(1).filter(|_| turn.goes_on(host))
        {
            COUNT_DOWN.set(host, at, left);
            if left == 0 {
                FLAGS.set(host, at, turn.get(host, CD_FLAGS));
                run(host, Hook::CountDown, CD_FORTH)?;
            }
        }
        if matches!(turn.get(host, FLAGS), 0 | REMOVE) {
            Ok(())
        } else {
            run(host, Hook::After, AFTER_FORTH)
        }
    }
}
