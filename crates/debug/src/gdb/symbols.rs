//! The one file that GDB can fetch: the program's symbols and lines. No file of the host is served.

use gdbstub::common::Pid;
use gdbstub::target::TargetResult;
use gdbstub::target::ext::exec_file::ExecFile;
use gdbstub::target::ext::host_io::{
    HostIo, HostIoClose, HostIoCloseOps, HostIoErrno, HostIoError, HostIoOpen, HostIoOpenFlags,
    HostIoOpenMode, HostIoOpenOps, HostIoPread, HostIoPreadOps, HostIoResult,
};

use super::target::Debuggee;

const NAME: &[u8] = b"/program.elf";

/// Copies as much as is asked for and fits, and gives its length.
fn copy_part(bytes: &[u8], offset: u64, len: usize, buffer: &mut [u8]) -> usize {
    let rest =
        usize::try_from(offset).ok().and_then(|offset| bytes.get(offset..)).unwrap_or_default();
    let len = len.min(rest.len()).min(buffer.len());
    buffer[..len].copy_from_slice(&rest[..len]);
    len
}

impl ExecFile for Debuggee<'_> {
    fn get_exec_file(
        &self,
        _: Option<Pid>,
        offset: u64,
        len: usize,
        buffer: &mut [u8],
    ) -> TargetResult<usize, Self> {
        Ok(copy_part(NAME, offset, len, buffer))
    }
}

impl HostIo for Debuggee<'_> {
    fn support_open(&mut self) -> Option<HostIoOpenOps<'_, Self>> {
        Some(self)
    }

    fn support_close(&mut self) -> Option<HostIoCloseOps<'_, Self>> {
        Some(self)
    }

    fn support_pread(&mut self) -> Option<HostIoPreadOps<'_, Self>> {
        Some(self)
    }
}

impl HostIoOpen for Debuggee<'_> {
    fn open(
        &mut self,
        name: &[u8],
        _: HostIoOpenFlags,
        _: HostIoOpenMode,
    ) -> HostIoResult<u32, Self> {
        if name != NAME {
            return Err(HostIoError::Errno(HostIoErrno::ENOENT));
        }
        self.elf = self.session.symbols_as_elf();
        Ok(1)
    }
}

impl HostIoClose for Debuggee<'_> {
    fn close(&mut self, _: u32) -> HostIoResult<(), Self> {
        Ok(())
    }
}

impl HostIoPread for Debuggee<'_> {
    fn pread(
        &mut self,
        _: u32,
        len: usize,
        offset: u64,
        buffer: &mut [u8],
    ) -> HostIoResult<usize, Self> {
        Ok(copy_part(&self.elf, offset, len, buffer))
    }
}
