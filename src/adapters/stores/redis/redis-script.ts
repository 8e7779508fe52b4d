import { ROOM_BYTES, SWEEP_ROOMS } from "../../../runtime/retention.ts";

/*
 * All under the prefix `tickwork:`
 *
 *   nodes, leases        hash id -> info; sorted set of when each lease ends
 *   heard                when any node last renewed
 *   deleted              the highest epoch of any room that a sweep has deleted
 *   names                hash "game/key" -> the id of the latest room to have had it
 *   room:<id>            hash game, key, owner, epoch, first, checkpoint, memo, listing, ended, posted
 *   log:<id>, mail:<id>  list of records from number `first` on; sorted set of "serial json" by serial
 *   mailed, listed:<game>  sets of room ids
 *   waking               sorted set of room ids by time
 *   retained:<queue>     sorted set of the ids of rooms that wait to be deleted, by since when
 *   sizes, totals        hash id -> "queue epoch bytes" of each of those; hash queue -> its bytes
 *   ended                sorted set where an older Tickwork puts ended rooms, which a sweep moves to their queue
 *   reports, couriers    hash id -> report; hash id -> the node that delivers it
 *   slips:<namespace>, expiry:<namespace>  hash id -> JSON; sorted set of when each runs out
 *   boards               sorted set of namespaces by when their first entry runs out
 *   bundle:<hash>, bundles  its JSON; hash of each hash -> since when it has been unused, or 0
 *   codes:<id>, users:<hash>  sorted set of a room's bundles by their last checkpoint; set of a bundle's room ids
 */

/** One script with all that must be atomic. ARGV is an operation's name, JSON, and then any records. */
export const STORE_SCRIPT = `
local request = cjson.decode(ARGV[2])
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
local function call(command, key, ...) return redis.call(command, 'tickwork:' .. key, ...) end
local function field(id, name) return call('HGET', 'room:' .. id, name) end
local function set(id, ...) return call('HSET', 'room:' .. id, ...) end
local function nextSeq(id) return tonumber(field(id, 'first') or 0) + call('LLEN', 'log:' .. id) end

-- A full Redis refuses a script whose first write could take memory, and these are how it gets memory back.
if ({ listRetained = true, sweep = true, deleteRooms = true, changeBundles = true, finishReport = true })[ARGV[1]] then call('DEL', 'nothing') end

-- If no node has been heard for half a lease, it was Redis that was away: every owner gets a whole lease to return.
local function extendLeases(leaseMs)
  if now - tonumber(call('GET', 'heard') or now) > leaseMs / 2 then
    for _, id in ipairs(call('ZRANGE', 'leases', 0, -1)) do call('ZADD', 'leases', now + leaseMs, id) end
    call('SET', 'heard', now)
  end
end
local storedLeaseMs = call('GET', 'lease')
if storedLeaseMs then extendLeases(tonumber(storedLeaseMs)) end

local function liveNode(id)
  return id and tonumber(call('ZSCORE', 'leases', id) or 0) > now and call('HGET', 'nodes', id)
end
local function retire(id) call('ZREM', 'leases', id); call('HDEL', 'nodes', id) end
local function latest(name) return call('HGET', 'names', name.game .. '/' .. name.key) end
local function current(name)
  local id = latest(name)
  return id and not field(id, 'ended') and id
end
local function exists(id) return id and (liveNode(field(id, 'owner')) or nextSeq(id) > 0) end
local function unlist(id) call('SREM', 'listed:' .. field(id, 'game'), id) end
local function dropMail(id) call('DEL', 'mail:' .. id); call('SREM', 'mailed', id) end
local function dropCodes(id, beforeSeq)
  for _, hash in ipairs(call('ZRANGEBYSCORE', 'codes:' .. id, 0, '(' .. beforeSeq)) do
    call('ZREM', 'codes:' .. id, hash); call('SREM', 'users:' .. hash, id)
  end
end
local function dequeue(id)
  local queue, epoch, bytes = string.match(call('HGET', 'sizes', id) or '', '(%a+) (%d+) (%d+)')
  if not queue then return nil end
  call('ZREM', 'retained:' .. queue, id); call('HDEL', 'sizes', id); call('HINCRBY', 'totals', queue, '-' .. bytes)
  return epoch
end
local function enqueue(id, queue, since)
  dequeue(id)
  local bytes = ${ROOM_BYTES} + (redis.call('MEMORY', 'USAGE', 'tickwork:log:' .. id, 'SAMPLES', 0) or 0)
  call('ZADD', 'retained:' .. queue, since, id); call('HINCRBY', 'totals', queue, bytes)
  call('HSET', 'sizes', id, queue .. ' ' .. (field(id, 'epoch') or 0) .. ' ' .. bytes)
end
local function delete(id)
  local name = { game = field(id, 'game'), key = field(id, 'key') }
  if latest(name) == id then call('HDEL', 'names', name.game .. '/' .. name.key) end
  dropMail(id); dropCodes(id, 'inf'); dequeue(id); call('ZREM', 'waking', id)
  call('UNLINK', 'log:' .. id); call('DEL', 'room:' .. id)
end

local function part(id, parting)
  call('HDEL', 'room:' .. id, 'owner'); unlist(id)
  if parting == 'end' then set(id, 'ended', now); call('ZREM', 'waking', id); dropMail(id) end
  if nextSeq(id) == 0 then delete(id)
  elseif parting ~= 'release' then enqueue(id, parting == 'end' and 'ended' or 'unused', now) end
end
local function make(name, id)
  call('HSET', 'names', name.game .. '/' .. name.key, id)
  set(id, 'game', name.game, 'key', name.key, 'first', 0, 'checkpoint', 0)
end
local function take(id, least)
  local epoch = math.max(tonumber(field(id, 'epoch') or 0) + 1, least, now)
  set(id, 'owner', request.node, 'epoch', epoch)
  unlist(id); dequeue(id)
  return epoch
end

local function remove(namespace, id) call('HDEL', 'slips:' .. namespace, id); call('ZREM', 'expiry:' .. namespace, id) end
local function tidy(namespace)
  for _, id in ipairs(call('ZRANGEBYSCORE', 'expiry:' .. namespace, 0, now)) do remove(namespace, id) end
end
local function noteExpiry(namespace)
  local first = call('ZRANGE', 'expiry:' .. namespace, 0, 0, 'WITHSCORES')[2]
  if first then call('ZADD', 'boards', first, namespace) else call('ZREM', 'boards', namespace) end
end
local function stored(entry)
  local isLive = tonumber(call('ZSCORE', 'expiry:' .. entry.namespace, entry.id) or 0) > now
  return isLive and call('HGET', 'slips:' .. entry.namespace, entry.id) or ''
end
local function versionOf(json) return tonumber(string.match(json, '^.(%d+)') or 0) end
local function compareAndSet(writes)
  for _, entry in ipairs(writes) do
    if entry.was and entry.was ~= stored(entry) then return false end
  end
  for _, entry in ipairs(writes) do
    if entry.json then
      call('HSET', 'slips:' .. entry.namespace, entry.id, entry.json)
      call('ZADD', 'expiry:' .. entry.namespace, now + (entry.forMs or 0), entry.id)
    else remove(entry.namespace, entry.id) end
    noteExpiry(entry.namespace)
  end
  return true
end

local operations = {}

function operations.heartbeat()
  local node = cjson.decode(request.info)
  for _, id in ipairs(call('ZRANGE', 'leases', 0, -1)) do
    local info = liveNode(id)
    if not info or (request.succeeds and node.url and cjson.decode(info).url == node.url) then retire(id) end
  end
  call('HSET', 'nodes', node.id, request.info)
  call('ZADD', 'leases', now + request.leaseMs, node.id)
  call('SET', 'heard', now)
  call('SET', 'lease', request.leaseMs)
  return call('HVALS', 'nodes')
end

function operations.retire() retire(request.node) end

function operations.locate()
  local id = current(request.name)
  return exists(id) and { id, liveNode(field(id, 'owner')) }
end

function operations.claim()
  local name = request.name
  local id = current(name)
  if not id and request.freshId then id = request.freshId; make(name, id) end
  if not id then return false end
  local owner = field(id, 'owner')
  if owner ~= request.node and liveNode(owner) then return { id, liveNode(owner) } end
  if nextSeq(id) == 0 and not request.freshId then
    -- If the claimer is its owner, the answer to its first claim was lost. It must not hold the key for good.
    if owner == request.node then call('HDEL', 'room:' .. id, 'owner') end
    return false
  end
  local epoch = take(id, 0)
  local records = call('LRANGE', 'log:' .. id, field(id, 'checkpoint') - field(id, 'first'), -1)
  return { id, false, epoch, nextSeq(id), records, field(id, 'memo'), call('ZSCORE', 'waking', id) }
end

function operations.reclaim()
  local id, epoch, other = request.id, request.epoch, latest(request.name)
  local isKnown = field(id, 'game')
  -- A room that is missing may have been deleted for its age, after a later claim.
  if field(id, 'ended') or (not isKnown and tonumber(call('GET', 'deleted') or 0) >= epoch) then return false end
  if other and (other ~= id or field(id, 'owner') ~= request.node) and tonumber(field(other, 'epoch')) >= epoch
    and not (request.isWritten and nextSeq(other) == 0) then return false end
  -- An earlier owner has written since the claim was forgotten.
  if isKnown and field(id, 'owner') ~= request.node and nextSeq(id) > request.claimedSeq then return false end
  if other and other ~= id and not field(other, 'ended') then part(other, 'end') end
  if not isKnown then make(request.name, id) end
  return { take(id, epoch + 1), nextSeq(id) }
end

function operations.hasEnded()
  local id, name = request.id, request.name
  return field(id, 'game') == name.game and field(id, 'key') == name.key and field(id, 'ended')
end

local function write(w, firstArgument)
  local id = w.id
  local epoch, owner = unpack(call('HMGET', 'room:' .. id, 'epoch', 'owner'))
  -- It has no owner after a parting, whose answer may have been lost.
  if tonumber(epoch or -1) ~= w.epoch or (owner or request.node) ~= request.node then return false end
  for _, code in ipairs(w.checkpoints) do
    if code and call('EXISTS', 'bundle:' .. code) == 0 then return false end
  end
  local seq = nextSeq(id)
  -- Redis lost writes that it had accepted.
  if w.firstSeq > seq then return false end
  for index = seq - w.firstSeq + 1, #w.checkpoints do
    call('RPUSH', 'log:' .. id, ARGV[firstArgument + index - 1])
    local code = w.checkpoints[index]
    if code then
      set(id, 'checkpoint', w.firstSeq + index - 1)
      call('ZADD', 'codes:' .. id, w.firstSeq + index - 1, code); call('SADD', 'users:' .. code, id)
    end
  end
  for _, report in ipairs(w.reports or {}) do
    call('HSET', 'reports', report.id, cjson.encode(report))
    call('HSETNX', 'couriers', report.id, request.node)
  end
  if w.entryWrites then compareAndSet(w.entryWrites) end
  for _, revision in ipairs(w.revisions or {}) do
    if versionOf(revision.json) >= versionOf(stored(revision)) then compareAndSet({ revision }) end
  end
  if w.keepFromSeq and w.keepFromSeq > tonumber(field(id, 'first')) then
    call('LTRIM', 'log:' .. id, w.keepFromSeq - field(id, 'first'), -1)
    set(id, 'first', w.keepFromSeq)
    dropCodes(id, w.keepFromSeq)
  end
  if w.mailTaken then
    call('ZREMRANGEBYSCORE', 'mail:' .. id, 0, w.mailTaken)
    if call('EXISTS', 'mail:' .. id) == 0 then dropMail(id) end
  end
  if w.metadata then set(id, 'memo', w.metadata) end
  if w.listing then set(id, 'listing', w.listing); call('SADD', 'listed:' .. field(id, 'game'), id) end
  if w.wakeAtMs then call('ZADD', 'waking', w.wakeAtMs, id) end
  if w.parting and owner then part(id, w.parting) end
  return true
end

function operations.commit()
  local fenced, mail, argument = {}, {}, 3
  for _, w in ipairs(request.writes) do
    if not write(w, argument) then table.insert(fenced, w.id) end
    argument = argument + #w.checkpoints
  end
  for _, id in ipairs(call('SMEMBERS', 'mailed')) do
    if field(id, 'owner') == request.node then
      table.insert(mail, { field(id, 'game'), field(id, 'key'), call('ZRANGE', 'mail:' .. id, 0, -1) })
    end
  end
  return { fenced, mail }
end

function operations.post()
  local id = current(request.name)
  if not exists(id) then return 'no-such-room' end
  if call('ZCARD', 'mail:' .. id) >= request.maxWaiting then return 'full' end
  local serial = string.format('%.0f', math.max(tonumber(field(id, 'posted') or 0) + 1, now * 1000))
  set(id, 'posted', serial)
  call('ZADD', 'mail:' .. id, serial, serial .. ' ' .. request.json)
  call('SADD', 'mailed', id)
  return nextSeq(id) == 0 and { id } or 'posted'
end

local function bundleStates()
  local states, bundles = {}, call('HGETALL', 'bundles')
  for index = 1, #bundles, 2 do
    table.insert(states, { bundles[index], tonumber(bundles[index + 1]), call('EXISTS', 'users:' .. bundles[index]) })
  end
  return states
end

local function queueHead(queue)
  local oldest, entries = {}, call('ZRANGE', 'retained:' .. queue, 0, ${SWEEP_ROOMS - 1}, 'WITHSCORES')
  for index = 1, #entries, 2 do
    local id = entries[index]
    table.insert(oldest, { id, tonumber(entries[index + 1]), tonumber(string.match(call('HGET', 'sizes', id), '%d+$')) })
  end
  return { tonumber(call('HGET', 'totals', queue) or 0), oldest }
end

function operations.listRetained()
  local ended, heads = call('ZPOPMIN', 'ended', ${SWEEP_ROOMS}), {}
  for index = 1, #ended, 2 do enqueue(ended[index], 'ended', ended[index + 1]) end
  for index, queue in ipairs(request.queues) do heads[index] = queueHead(queue) end
  return { now, heads, bundleStates(), call('HVALS', 'nodes') }
end

function operations.deleteRooms()
  for _, room in ipairs(request.rooms) do
    local id = room.id
    local since = call('ZSCORE', 'retained:ended', id) or call('ZSCORE', 'retained:unused', id)
    -- An older Tickwork claims a room without taking it off the queue, but does raise its epoch.
    if tonumber(since or -1) == room.sinceMs and dequeue(id) == field(id, 'epoch') and call('EXISTS', 'mail:' .. id) == 0 then
      call('SET', 'deleted', math.max(tonumber(field(id, 'epoch')), tonumber(call('GET', 'deleted') or 0)))
      delete(id)
    end
  end
  return bundleStates()
end

function operations.changeBundles()
  for _, change in ipairs(request.changes) do
    local hash = change.hash
    if tonumber(call('HGET', 'bundles', hash) or -1) == (tonumber(change.unusedSinceMs) or 0) then
      if change.to ~= 'deleted' then call('HSET', 'bundles', hash, change.to == 'unused' and now or 0)
      elseif call('EXISTS', 'users:' .. hash) == 0 then call('UNLINK', 'bundle:' .. hash); call('HDEL', 'bundles', hash) end
    end
  end
end

function operations.sweep()
  local known, due, reports, seen = {}, {}, {}, {}
  for _, game in ipairs(request.games) do known[game] = true end
  for _, namespace in ipairs(call('ZRANGEBYSCORE', 'boards', 0, now, 'LIMIT', 0, 100)) do tidy(namespace); noteExpiry(namespace) end
  for _, ids in ipairs({ call('ZRANGEBYSCORE', 'waking', 0, now), call('SMEMBERS', 'mailed') }) do
    for _, id in ipairs(ids) do
      if not seen[id] and not liveNode(field(id, 'owner')) and known[field(id, 'game')] then
        table.insert(due, { field(id, 'game'), field(id, 'key') })
      end
      seen[id] = true
    end
  end
  local cursor, couriers = unpack(call('HSCAN', 'couriers', request.cursor, 'COUNT', 500))
  for index = 1, #couriers, 2 do
    local id, node = couriers[index], couriers[index + 1]
    if node == request.node or not liveNode(node) then
      local report = call('HGET', 'reports', id)
      if known[cjson.decode(report).game] then
        if node ~= request.node then call('HSET', 'couriers', id, request.node) end
        table.insert(reports, report)
      end
    end
  end
  return { due, reports, cursor }
end

function operations.finishReport() call('HDEL', 'reports', request.id); call('HDEL', 'couriers', request.id) end

function operations.list()
  local listings = {}
  for _, id in ipairs(call('SMEMBERS', 'listed:' .. request.game)) do
    if liveNode(field(id, 'owner')) then table.insert(listings, { field(id, 'key'), field(id, 'listing') }) end
  end
  return listings
end

function operations.readLog()
  local id = request.id or latest(request.name)
  return id and field(id, 'game') and call('LRANGE', 'log:' .. id, request.from, -1)
end

function operations.readEntries()
  tidy(request.namespace)
  if not request.id then return call('HGETALL', 'slips:' .. request.namespace) end
  local json = call('HGET', 'slips:' .. request.namespace, request.id)
  return json and { request.id, json } or {}
end

function operations.compareAndSet()
  local outcomes = {}
  for index, writes in ipairs(request.lists) do outcomes[index] = compareAndSet(writes) and 1 or 0 end
  return outcomes
end

function operations.scanReports()
  local cursor, fields = unpack(call('HSCAN', 'couriers', request.cursor, 'MATCH', request.match, 'COUNT', 500))
  local found = {}
  for index = 1, #fields, 2 do
    local id = fields[index]
    table.insert(found, { id, request.withGame and cjson.decode(call('HGET', 'reports', id)).game or '' })
  end
  return { cursor, found }
end

function operations.scanRooms()
  local cursor, fields = unpack(call('HSCAN', 'names', request.cursor, 'MATCH', request.match, 'COUNT', 500))
  local found = {}
  for index = 2, #fields, 2 do
    local id = fields[index]
    if not field(id, 'ended') and exists(id) then table.insert(found, { id, field(id, 'game'), field(id, 'key') }) end
  end
  return { cursor, found }
end

function operations.saveBundle() call('SET', 'bundle:' .. request.hash, ARGV[3]); call('HSET', 'bundles', request.hash, 0) end
function operations.loadBundle() return call('GET', 'bundle:' .. request.hash) end

return operations[ARGV[1]]()
`;
