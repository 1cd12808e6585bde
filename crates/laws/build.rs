//! See `tracelode-fingerprint`.

fn main() -> std::io::Result<()> {
    tracelode_fingerprint::export()
}
