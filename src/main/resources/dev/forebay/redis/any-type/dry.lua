-- Returns whether the queue's consumers have nothing left to take.
return queue.is_dry() and 1 or 0
