"""The lecture's algorithms, in numpy alone. Each topic's functions are also exported here."""
