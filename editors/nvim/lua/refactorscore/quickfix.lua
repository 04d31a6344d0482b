--- Lists of functions in the quickfix window.
local progress = require('refactorscore.progress')
local server = require('refactorscore.server')

local M = {}

---@class refactorscore.Entry
---@field name string
---@field label string
---@field detail string why it is listed
---@field range lsp.Range
---@field uri? string not in one file's list

---@alias refactorscore.Reader fun(report: table): string, refactorscore.Entry[]

--- The last list of saved files, which is made anew after each save while its window is open.
---@type { id: integer, client: vim.lsp.Client, command: string, read: refactorscore.Reader, is_busy: boolean?, is_stale: boolean? }?
local followed

---@param client vim.lsp.Client
---@param entries refactorscore.Entry[]
---@param uri? string
---@return vim.quickfix.entry[]
local function items_of(client, entries, uri)
  return vim.tbl_map(function(entry)
    local location = { uri = entry.uri or uri, range = entry.range }
    local item = vim.lsp.util.locations_to_items({ location }, client.offset_encoding)[1]
    local text = ('%s  %s: %s'):format(entry.label, entry.name, entry.detail)
    return { filename = item.filename, lnum = item.lnum, col = item.col, text = text }
  end, entries)
end

--- The list's id, if there is anything to list.
---@param title string
---@param items vim.quickfix.entry[]
---@param reason? string why there are none
---@return integer?
local function show(title, items, reason)
  if #items == 0 then
    return server.notify(table.concat({ title:gsub('%.$', '') .. '.', reason }, ' '))
  end
  vim.fn.setqflist({}, ' ', { title = title, items = items })
  vim.cmd('botright copen')
  return vim.fn.getqflist({ id = 0 }).id
end

function M.update()
  local list, current = followed, vim.fn.getqflist({ id = 0, winid = 0 })
  if not list or current.id ~= list.id or current.winid == 0 or list.client:is_stopped() then
    return
  end
  list.is_stale = list.is_busy
  if list.is_busy then
    return
  end
  list.is_busy = true
  server.execute(list.client, 0, list.command, {}, function(_, report)
    list.is_busy = false
    if report then
      local title, entries = list.read(report)
      local place = math.min(vim.fn.getqflist({ id = list.id, idx = 0 }).idx, #entries)
      vim.fn.setqflist({}, 'r', { id = list.id, title = title, items = items_of(list.client, entries), idx = place })
    end
    if list.is_stale then
      M.update()
    end
  end)
end

--- Cancels instead, if that list is being made already.
---@param client vim.lsp.Client
---@param title string
---@param command string
---@param read refactorscore.Reader
---@param reason? string
local function list_saved(client, title, command, read, reason)
  if progress.cancel(command) then
    return
  end
  progress.run(client, 0, title, command, {}, function(report)
    local heading, entries = read(report)
    local id = show(heading, items_of(client, entries), reason)
    followed = id and { id = id, client = client, command = command, read = read }
    local group = vim.api.nvim_create_augroup('refactorscore.quickfix', {})
    vim.api.nvim_create_autocmd('BufWritePost', { group = group, callback = M.update })
  end)
end

---@param client vim.lsp.Client
function M.list_file(client)
  local name = vim.fn.expand('%:~:.')
  server.ask(client, 'fileReport', { vim.uri_from_bufnr(0) }, function(report)
    local title = ('%s: %s'):format(name == '' and '[No Name]' or name, report.label)
    local reason = server.value(report.reason) or 'There are no functions to list.'
    show(title, items_of(client, report.functions, report.uri), reason)
  end)
end

local ALL_IS_WELL = 'No function outside the tests is graded below A.'

---@param client vim.lsp.Client
function M.list_workspace(client)
  list_saved(client, 'Grading the workspace', 'gradeWorkspace', function(report)
    local files = report.files == 1 and '1 file' or report.files .. ' files'
    local skipped = report.skipped > 0 and (', %d not analysed'):format(report.skipped) or ''
    return ('Workspace: %s, %s%s'):format(report.label, files, skipped), report.functions
  end, ALL_IS_WELL)
end

---@param client vim.lsp.Client
function M.list_hotspots(client)
  list_saved(client, 'Finding the hotspots', 'hotspots', function(report)
    return table.concat({ 'Hotspots', server.value(report.note) }, '. '), report.hotspots
  end, ALL_IS_WELL)
end

---@param client vim.lsp.Client
function M.list_changes(client)
  list_saved(client, 'Reviewing the change', 'reviewChanges', function(report)
    return report.summary, vim.list_extend(report.worse, report.better)
  end)
end

return M
