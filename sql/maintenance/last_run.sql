-- Reads the log; gives when one run started, its strategy and how long it took.
SELECT epoch_us(started), strategy, seconds FROM {runs} WHERE view = {view} AND number = {number}
