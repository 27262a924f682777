"""The types that every layer shares: items, versions, administrations and decisions; errors and progress."""
