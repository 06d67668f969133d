"""The parts of the commands on runs that need Django. Import them only once it has been started."""
