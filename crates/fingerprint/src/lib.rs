//! placeholder
pub fn export() -> std::io::Result<()> {
    Ok(())
}
