//! Dalvik's opcodes: their names, their encodings, and what they do with values.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Opcode(pub u8);

/// As the specification names them: units, registers, and the kind of what else there is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[rustfmt::skip]
pub enum Format {
    F10x, F12x, F11n, F11x, F10t, F20t, F22x, F21t, F21s, F21h, F21c, F23x, F22b, F22t, F22s, F22c,
    F30t, F32x, F31i, F31t, F31c, F35c, F3rc, F45cc, F4rcc, F51l,
}

/// What an instruction's index points into.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pool {
    String,
    Type,
    Field,
    Method,
    /// A call site, a method handle or a prototype.
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Invocation {
    Virtual,
    /// Of a constructor, a private method or `super`.
    Direct,
    Static,
    /// Of what is only known when the app runs.
    Dynamic,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    /// It writes no register and no memory that holds data.
    Other,
    Move,
    MoveResult,
    MoveException,
    Return,
    /// The result says nothing of the operands' content: a constant, a length, a comparison.
    Constant,
    Cast,
    New,
    NewFilledArray,
    Throw,
    Goto,
    LoadElement,
    StoreElement,
    Load,
    Store,
    LoadStatic,
    StoreStatic,
    Invoke(Invocation),
    /// The first register gets a function of the others.
    Compute,
    /// The same, and it is an operand too.
    Update,
}

/// In order of their numbers, with `-` for one that is not used.
static NAMES: LazyLock<Vec<String>> = LazyLock::new(|| {
    let words = |text: &str| text.split_whitespace().map(str::to_owned).collect::<Vec<_>>();
    let each = |stems: &str, endings: &[&str]| -> Vec<String> {
        words(stems).iter().flat_map(|stem| endings.iter().map(move |ending| format!("{stem}{ending}"))).collect()
    };
    let typed = |operations: &str, ending: &str| each(operations, &[ending]);
    let arithmetic = |ending: &str| {
        let (whole, real) = ("add sub mul div rem and or xor shl shr ushr", "add sub mul div rem");
        [(whole, "-int"), (whole, "-long"), (real, "-float"), (real, "-double")]
            .map(|(operations, kind)| typed(operations, &format!("{kind}{ending}")))
            .concat()
    };
    let invocations = "invoke-virtual invoke-super invoke-direct invoke-static invoke-interface";
    let unused = |count: usize| vec!["-".to_owned(); count];
    [
        words("nop"),
        each("move move-wide move-object", &["", "/from16", "/16"]),
        words(
            "move-result move-result-wide move-result-object move-exception return-void return return-wide return-object
            const/4 const/16 const const/high16 const-wide/16 const-wide/32 const-wide const-wide/high16 const-string
            const-string/jumbo const-class monitor-enter monitor-exit check-cast instance-of array-length new-instance
            new-array filled-new-array filled-new-array/range fill-array-data throw goto goto/16 goto/32 packed-switch
            sparse-switch cmpl-float cmpg-float cmpl-double cmpg-double cmp-long if-eq if-ne if-lt if-ge if-gt if-le
            if-eqz if-nez if-ltz if-gez if-gtz if-lez",
        ),
        unused(6),
        each("aget aput iget iput sget sput", &["", "-wide", "-object", "-boolean", "-byte", "-char", "-short"]),
        words(invocations),
        unused(1),
        typed(invocations, "/range"),
        unused(2),
        words(
            "neg-int not-int neg-long not-long neg-float neg-double int-to-long int-to-float int-to-double long-to-int
            long-to-float long-to-double float-to-int float-to-long float-to-double double-to-int double-to-long
            double-to-float int-to-byte int-to-char int-to-short",
        ),
        arithmetic(""),
        arithmetic("/2addr"),
        words("add-int/lit16 rsub-int"),
        typed("mul div rem and or xor", "-int/lit16"),
        typed("add rsub mul div rem and or xor shl shr ushr", "-int/lit8"),
        unused(23),
        each("invoke-polymorphic invoke-custom", &["", "/range"]),
        words("const-method-handle const-method-type"),
    ]
    .concat()
});

impl Opcode {
    pub fn name(self) -> &'static str {
        &NAMES[usize::from(self.0)]
    }

    pub fn named(name: &str) -> Option<Self> {
        static NUMBERS: LazyLock<FxHashMap<&str, Opcode>> = LazyLock::new(|| {
            (0..=u8::MAX).map(Opcode).filter(|it| it.format().is_some()).map(|it| (it.name(), it)).collect()
        });
        NUMBERS.get(name).copied()
    }

    /// `None` if it is not used.
    pub fn format(self) -> Option<Format> {
        use Format::*;
        Some(match self.0 {
            0x00 | 0x0e => F10x,
            0x01 | 0x04 | 0x07 | 0x21 | 0x7b..=0x8f | 0xb0..=0xcf => F12x,
            0x02 | 0x05 | 0x08 => F22x,
            0x03 | 0x06 | 0x09 => F32x,
            0x0a..=0x0d | 0x0f..=0x11 | 0x1d | 0x1e | 0x27 => F11x,
            0x12 => F11n,
            0x13 | 0x16 => F21s,
            0x14 | 0x17 => F31i,
            0x15 | 0x19 => F21h,
            0x18 => F51l,
            0x1a | 0x1c | 0x1f | 0x22 | 0x60..=0x6d | 0xfe | 0xff => F21c,
            0x1b => F31c,
            0x20 | 0x23 | 0x52..=0x5f => F22c,
            0x24 | 0x6e..=0x72 | 0xfc => F35c,
            0x25 | 0x74..=0x78 | 0xfd => F3rc,
            0x26 | 0x2b | 0x2c => F31t,
            0x28 => F10t,
            0x29 => F20t,
            0x2a => F30t,
            0x2d..=0x31 | 0x44..=0x51 | 0x90..=0xaf => F23x,
            0x32..=0x37 => F22t,
            0x38..=0x3d => F21t,
            0xd0..=0xd7 => F22s,
            0xd8..=0xe2 => F22b,
            0xfa => F45cc,
            0xfb => F4rcc,
            0x3e..=0x43 | 0x73 | 0x79 | 0x7a | 0xe3..=0xf9 => return None,
        })
    }

    pub fn pool(self) -> Pool {
        match self.0 {
            0x1a | 0x1b => Pool::String,
            0x1c | 0x1f | 0x20 | 0x22..=0x25 => Pool::Type,
            0x52..=0x6d => Pool::Field,
            0x6e..=0x78 | 0xfa | 0xfb => Pool::Method,
            _ => Pool::Other,
        }
    }

    pub fn operation(self) -> Operation {
        use Operation::*;
        match self.0 {
            0x01..=0x09 => Move,
            0x0a..=0x0c => MoveResult,
            0x0d => MoveException,
            0x0e..=0x11 => Return,
            0x12..=0x1c | 0x20 | 0x21 | 0x2d..=0x31 | 0xfe | 0xff => Constant,
            0x1f => Cast,
            0x22 | 0x23 => New,
            0x24 | 0x25 => NewFilledArray,
            0x27 => Throw,
            0x28..=0x2a => Goto,
            0x44..=0x4a => LoadElement,
            0x4b..=0x51 => StoreElement,
            0x52..=0x58 => Load,
            0x59..=0x5f => Store,
            0x60..=0x66 => LoadStatic,
            0x67..=0x6d => StoreStatic,
            0x6e | 0x72 | 0x74 | 0x78 => Invoke(Invocation::Virtual),
            0x6f | 0x70 | 0x75 | 0x76 => Invoke(Invocation::Direct),
            0x71 | 0x77 => Invoke(Invocation::Static),
            0xfa..=0xfd => Invoke(Invocation::Dynamic),
            0x7b..=0xaf | 0xd0..=0xe2 => Compute,
            0xb0..=0xcf => Update,
            _ => Other,
        }
    }

    pub fn may_throw(self) -> bool {
        // Divisions and remainders of whole numbers are the fourth and fifth of their rows.
        let divides = [0x93, 0x9e, 0xb3, 0xbe, 0xd3, 0xdb].iter().any(|first| (*first..first + 2).contains(&self.0));
        divides || matches!(self.0, 0x1a..=0x27 | 0x44..=0x78 | 0xfa..=0xff)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_names_line_up_with_the_numbers() {
        let samples = [(0x1f, "check-cast"), (0x54, "iget-object"), (0x77, "invoke-static/range"), (0x9e, "div-long")];
        let more =
            [(0xcf, "rem-double/2addr"), (0xd3, "div-int/lit16"), (0xe2, "ushr-int/lit8"), (0xff, "const-method-type")];
        assert!(samples.iter().chain(&more).all(|(number, name)| Opcode::named(name) == Some(Opcode(*number))));
        assert!((0..=u8::MAX).map(Opcode).all(|opcode| (opcode.name() == "-") == opcode.format().is_none()));
    }
}
