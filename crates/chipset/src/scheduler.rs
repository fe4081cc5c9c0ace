//! The chain of vertical-blank servers.

/// Servers in the order in which a vertical blank runs them: highest priority first, and among
/// equals the one added first. What a server is, is the machine's business.
///
/// ```
/// let mut chain = blitbob_chipset::Scheduler::default();
/// chain.add(0, "sprites");
/// chain.add(10, "music");
/// assert_eq!([chain.get(0), chain.get(1), chain.get(2)], [Some(&"music"), Some(&"sprites"), None]);
/// ```
#[derive(Clone, Debug)]
pub struct Scheduler<Server>(Vec<(i8, Server)>);

impl<Server> Default for Scheduler<Server> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<Server> Scheduler<Server> {
    /// Adds a server behind all those of the same or a higher priority.
    pub fn add(&mut self, priority: i8, server: Server) {
        let place = self.0.partition_point(|(other, _)| *other >= priority);
        self.0.insert(place, (priority, server));
    }

    /// The server at a place in the chain. Going by place leaves the machine free to be borrowed.
    pub fn get(&self, place: usize) -> Option<&Server> {
        self.0.get(place).map(|(_, server)| server)
    }
}
