"""The two kinds of worker. Each runs tasks on threads, with the lease keeper and the schedule beside."""
