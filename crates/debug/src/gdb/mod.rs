//! A server of GDB's remote protocol, for one session and one connection.

mod processor;
mod symbols;
mod target;

use std::io;
use std::marker::PhantomData;

use blitbob_harness::Session;
use gdbstub::common::Signal;
use gdbstub::conn::ConnectionExt;
use gdbstub::stub::run_blocking::{BlockingEventLoop, Event, WaitForStopReasonError};
use gdbstub::stub::{DisconnectReason, GdbStub, SingleThreadStopReason};

use self::target::Debuggee;

/// How a debugging session has ended.
#[derive(Debug)]
pub enum Ending {
    /// GDB has detached, or has killed the program.
    Left,
    /// The program has exited, or its last frame is over.
    Over,
    /// The connection has broken.
    Lost(io::Error),
    /// What has come is not the protocol.
    BadPacket(String),
}

struct Events<'a, C>(PhantomData<(&'a (), C)>);

impl<'a, C: ConnectionExt<Error = io::Error>> BlockingEventLoop for Events<'a, C> {
    type Target = Debuggee<'a>;
    type Connection = C;
    type StopReason = SingleThreadStopReason<u32>;

    fn wait_for_stop_reason(
        debuggee: &mut Debuggee<'a>,
        connection: &mut C,
    ) -> Result<Event<Self::StopReason>, WaitForStopReasonError<std::convert::Infallible, io::Error>>
    {
        loop {
            if let Some(reason) = debuggee.go_on() {
                return Ok(Event::TargetStopped(reason));
            } else if connection.peek().map_err(WaitForStopReasonError::Connection)?.is_some() {
                return connection
                    .read()
                    .map(Event::IncomingData)
                    .map_err(WaitForStopReasonError::Connection);
            }
        }
    }

    fn on_interrupt(
        _: &mut Debuggee<'a>,
    ) -> Result<Option<Self::StopReason>, std::convert::Infallible> {
        Ok(Some(SingleThreadStopReason::Signal(Signal::SIGINT)))
    }
}

/// Lets GDB steer a session, up to the frame `last_frame`. The program's output and the story of a
/// crash go to `print`.
pub fn serve<'a, C: ConnectionExt<Error = io::Error>>(
    session: Session<'a>,
    last_frame: u64,
    connection: C,
    print: &'a mut dyn FnMut(&str),
) -> Ending {
    let mut debuggee = Debuggee::new(session, last_frame, print);
    match GdbStub::new(connection).run_blocking::<Events<'a, C>>(&mut debuggee) {
        Ok(DisconnectReason::Disconnect | DisconnectReason::Kill) => Ending::Left,
        Ok(_) => Ending::Over,
        Err(error) => {
            let text = error.to_string();
            error
                .into_connection_error()
                .map_or(Ending::BadPacket(text), |(error, _)| Ending::Lost(error))
        }
    }
}
