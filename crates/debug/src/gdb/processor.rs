//! The 68000, as GDB knows it.

use gdbstub::arch::{Arch, Registers};

const DESCRIPTION: &str = r#"<target version="1.0"><architecture>m68k:68000</architecture>
<feature name="org.gnu.gdb.m68k.core">
<reg name="d0" bitsize="32"/><reg name="d1" bitsize="32"/><reg name="d2" bitsize="32"/><reg name="d3" bitsize="32"/>
<reg name="d4" bitsize="32"/><reg name="d5" bitsize="32"/><reg name="d6" bitsize="32"/><reg name="d7" bitsize="32"/>
<reg name="a0" bitsize="32" type="data_ptr"/><reg name="a1" bitsize="32" type="data_ptr"/>
<reg name="a2" bitsize="32" type="data_ptr"/><reg name="a3" bitsize="32" type="data_ptr"/>
<reg name="a4" bitsize="32" type="data_ptr"/><reg name="a5" bitsize="32" type="data_ptr"/>
<reg name="fp" bitsize="32" type="data_ptr"/><reg name="sp" bitsize="32" type="data_ptr"/>
<reg name="ps" bitsize="32"/><reg name="pc" bitsize="32" type="code_ptr"/>
</feature></target>"#;

pub enum M68000 {}

/// D0 to D7, A0 to A7, SR and PC.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct AllRegisters(pub [u32; 18]);

impl Arch for M68000 {
    type Usize = u32;
    type Registers = AllRegisters;
    type BreakpointKind = usize;
    type RegId = ();

    fn target_description_xml() -> Option<&'static str> {
        Some(DESCRIPTION)
    }
}

impl Registers for AllRegisters {
    type ProgramCounter = u32;

    fn pc(&self) -> u32 {
        self.0[17]
    }

    fn gdb_serialize(&self, write_byte: impl FnMut(Option<u8>)) {
        self.0.iter().flat_map(|value| value.to_be_bytes()).map(Some).for_each(write_byte);
    }

    fn gdb_deserialize(&mut self, bytes: &[u8]) -> Result<(), ()> {
        self.0 = bytes.as_chunks().0.first_chunk().ok_or(())?.map(u32::from_be_bytes);
        Ok(())
    }
}
