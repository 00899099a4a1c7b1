"""The science of variants. It knows no engine."""
