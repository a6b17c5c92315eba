-- Indexes the words of a file, and prints each with its places and its commonest neighbours.
local index, number = {}, 0
for line in io.lines(arg[1]) do
    number = number + 1
    local previous
    for column, word in line:gmatch("()(%a+)") do
        local entry = index[word] or { word = word, places = {}, neighbours = {} }
        index[word] = entry
        table.insert(entry.places, { line = number, column = column })
        if previous then
            previous.neighbours[word] = (previous.neighbours[word] or 0) + 1
        end
        previous = entry
    end
end

local function sorted_keys(map, before)
    local keys = {}
    for key in pairs(map) do
        keys[#keys + 1] = key
    end
    table.sort(keys, before)
    return keys
end

for _, word in ipairs(sorted_keys(index)) do
    local entry, places = index[word], {}
    for i, place in ipairs(entry.places) do
        places[i] = place.line .. ":" .. place.column
    end
    local counts = entry.neighbours
    local neighbours = sorted_keys(counts, function(a, b)
        return counts[a] > counts[b] or counts[a] == counts[b] and a < b
    end)
    print(word, table.concat(places, " "), table.concat(neighbours, " ", 1, math.min(#neighbours, 5)))
end
