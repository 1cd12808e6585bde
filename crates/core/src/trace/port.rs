//! The ends of a flow through a call, as `.models` files and the lake spell them.

use std::fmt;

use serde::{Serialize, Serializer};

/// Where data enters or leaves a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Port {
    This,
    /// Counted from 1. The JVM allows 255 parameters.
    Arg(u8),
    Return,
}

/// The ports that one end of a rule stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Ports {
    One(Port),
    /// Every argument, without the receiver.
    Arguments,
    Last,
}

impl Port {
    /// The reverse of `Display`.
    pub fn parse(text: &str) -> Option<Port> {
        match text {
            "this" => Some(Port::This),
            "return" => Some(Port::Return),
            _ => text.strip_prefix("arg#")?.parse().ok().filter(|number| *number > 0).map(Port::Arg),
        }
    }

    /// The argument at a position counted from 0.
    pub fn at_index(index: usize) -> Option<Port> {
        u8::try_from(index).ok()?.checked_add(1).map(Port::Arg)
    }
}

impl Ports {
    pub fn parse(text: &str) -> Option<Ports> {
        match text {
            "args" => Some(Ports::Arguments),
            "last" => Some(Ports::Last),
            _ => Port::parse(text).map(Ports::One),
        }
    }
}

impl fmt::Display for Port {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Port::This => f.write_str("this"),
            Port::Arg(number) => write!(f, "arg#{number}"),
            Port::Return => f.write_str("return"),
        }
    }
}

impl Serialize for Port {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
