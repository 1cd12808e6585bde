//! What the machine asks of a way to track colours.

use smallvec::SmallVec;
use tracelode_core::trace::VALUE;

/// The holder of all static fields. Recorded objects have smaller numbers.
pub(super) const STATICS: u64 = u64::MAX;

/// What a variable holds: an object or a value, and the colours that came with it.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Value<D> {
    pub object: u64,
    pub label: D,
}

impl<D> Value<D> {
    pub fn is_object(&self) -> bool {
        self.object != VALUE
    }
}

/// A field, by its number in the program, or an array element.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Slot(u32);

impl Slot {
    const ELEMENT: u32 = 1 << 31;
    /// Somewhere in an object, where unrecorded code put it.
    pub const UNKNOWN: Slot = Slot(Self::ELEMENT - 1);
    /// The same, on the word of a base model.
    pub const MODELLED: Slot = Slot(Self::ELEMENT - 2);

    pub fn field(number: u32) -> Self {
        Slot(number)
    }

    pub fn element(index: u32) -> Self {
        Slot(index | Self::ELEMENT)
    }

    pub fn as_field(self) -> Option<u32> {
        (self.0 < Self::MODELLED.0).then_some(self.0)
    }

    /// All elements of an array are one step of a path.
    pub fn without_index(self) -> Self {
        Slot(self.0.min(Self::ELEMENT))
    }
}

/// What a flow rests on, from the firmest to the weakest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case", const_into_str)]
pub enum Basis {
    Observed,
    Modelled,
    Implicit,
    Assumed,
}

/// For each parameter and then for the result, a bit for each parameter that flows into it.
pub(super) type Flows = SmallVec<[u64; 6]>;

/// As many as [`Flows`] has bits.
pub(super) const MAX_PARAMETERS: usize = 64;

pub(super) trait Colouring {
    /// The colours of a variable. The default has none.
    type Label: Copy + Default;
    /// What is known of an invocation when it ends.
    type Ending;

    /// The event that is about to be interpreted.
    fn at(&mut self, _seq: u64) {}

    /// An invocation starts; gives each parameter its own colour.
    fn begin(&mut self, seq: u64, parameters: &mut [Value<Self::Label>]);

    /// The innermost invocation ends, with `result` if it has one. Takes its colours off `leaving`, which is
    /// its result or its exception.
    fn end(&mut self, result: Value<Self::Label>, leaving: &mut Self::Label) -> Self::Ending;

    fn join(&mut self, a: Self::Label, b: Self::Label) -> Self::Label;

    /// Colours pass through the current instruction.
    fn pass(&mut self, label: Self::Label, _basis: Basis) -> Self::Label {
        label
    }

    /// An object comes from elsewhere than a load: it is new, or unrecorded code handed it over.
    fn arrive(&mut self, object: u64, label: Self::Label) -> Value<Self::Label> {
        Value { object, label }
    }

    fn load(&mut self, holder: Value<Self::Label>, slot: Slot, object: u64) -> Self::Label;

    fn store(&mut self, holder: Value<Self::Label>, slot: Slot, value: Value<Self::Label>);

    /// The colours of a value and of all that it reaches.
    fn contents(&mut self, value: Value<Self::Label>) -> Self::Label;

    /// Unrecorded code puts colours into an object, in no known place.
    fn pour(&mut self, into: Value<Self::Label>, label: Self::Label);

    /// Unrecorded code gives `copy` the references that `original` has.
    fn share(&mut self, original: u64, copy: u64);

    /// Unrecorded code makes one object refer to another.
    fn link(&mut self, holder: u64, slot: Slot, object: u64);
}
