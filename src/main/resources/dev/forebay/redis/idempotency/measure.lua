-- Returns the number of windows, their bytes, and whether packing is worth it.
-- @include idempotency/sizes
local FEWEST_TO_PACK = 32
local loose, loose_bytes, records, packed_bytes = read_sizes()
local unpacked = redis.call('ZCOUNT', KEYS.windows, string.format('%.0f', pins.own_sweep()), '+inf')
local should_pack = unpacked >= (records > 0 and 1 or FEWEST_TO_PACK) or buckets.are_sparse()
return { 'records', loose + records, 'bytes', loose_bytes + packed_bytes, 'should_pack', should_pack }
