"""Each loads its inputs, calls a method, and reports. Heavy libraries load only on building."""
