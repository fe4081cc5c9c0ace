//! The chain of vertical-blank servers.

/// Names a server, so that it can be removed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ServerId(u64);

/// Servers in the order in which a vertical blank runs them: highest priority first, and among
/// equals the one added first. What a server is, is the machine's business.
///
/// ```
/// let mut chain = blitbob_chipset::Scheduler::default();
/// let sprites = chain.add(0, "sprites");
/// chain.add(10, "music");
/// assert_eq!([chain.get(0), chain.get(1), chain.get(2)], [Some(&"music"), Some(&"sprites"), None]);
/// assert_eq!(chain.remove(sprites), Some("sprites"));
/// ```
#[derive(Clone, Debug)]
pub struct Scheduler<Server> {
    chain: Vec<(i8, ServerId, Server)>,
    added: u64,
}

impl<Server> Default for Scheduler<Server> {
    fn default() -> Self {
        Self { chain: Vec::new(), added: 0 }
    }
}

impl<Server> Scheduler<Server> {
    /// Adds a server behind all those of the same or a higher priority.
    pub fn add(&mut self, priority: i8, server: Server) -> ServerId {
        self.added += 1;
        let place = self.chain.partition_point(|(other, ..)| *other >= priority);
        self.chain.insert(place, (priority, ServerId(self.added), server));
        ServerId(self.added)
    }

    /// Takes a server out of the chain, if it is there.
    pub fn remove(&mut self, id: ServerId) -> Option<Server> {
        let place = self.chain.iter().position(|(_, other, _)| *other == id)?;
        Some(self.chain.remove(place).2)
    }

    /// The server at a place in the chain.
    pub fn get(&self, place: usize) -> Option<&Server> {
        self.chain.get(place).map(|(.., server)| server)
    }

    /// The server of this name, unless it has been removed.
    pub fn find(&self, id: ServerId) -> Option<&Server> {
        self.chain.iter().find(|(_, other, _)| *other == id).map(|(.., server)| server)
    }

    /// Each server's priority and name, in order. Going by a copy of these lets a server change the chain.
    pub fn order(&self) -> impl Iterator<Item = (i8, ServerId)> {
        self.chain.iter().map(|&(priority, id, _)| (priority, id))
    }
}
