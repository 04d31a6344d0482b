--- :RefactorScore, which lists functions worst first.
local server = require('refactorscore.server')

local M = {}

---@class refactorscore.Function
---@field name string
---@field label string
---@field lines integer
---@field complexity integer
---@field cognitiveComplexity integer?
---@field findings integer
---@field range lsp.Range
---@field uri? string only in the workspace's list

--- The grading of the workspace that is under way.
---@type { client: vim.lsp.Client, request_id: integer? }?
local grading

---@param amount integer
---@param noun string
---@return string
local function count(amount, noun)
  return ('%d %s%s'):format(amount, noun, amount == 1 and '' or 's')
end

---@param client vim.lsp.Client
---@param entry refactorscore.Function
---@param uri string
---@return vim.quickfix.entry
local function item_of(client, entry, uri)
  local facts = { count(entry.lines, 'line'), 'complexity ' .. (server.value(entry.cognitiveComplexity) or entry.complexity) }
  if entry.findings > 0 then
    table.insert(facts, count(entry.findings, 'finding'))
  end
  local location = { uri = uri, range = entry.range }
  local item = vim.lsp.util.locations_to_items({ location }, client.offset_encoding)[1]
  local text = ('%s  %s: %s'):format(entry.label, entry.name, table.concat(facts, ', '))
  return { filename = item.filename, lnum = item.lnum, col = item.col, text = text }
end

---@param client vim.lsp.Client
---@param title string
---@param report { functions: refactorscore.Function[], uri: string?, reason: string? }
local function show(client, title, report)
  if #report.functions == 0 then
    return server.notify(title .. '. ' .. (server.value(report.reason) or 'There are no functions to list.'))
  end
  local items = vim.tbl_map(function(entry)
    return item_of(client, entry, entry.uri or report.uri)
  end, report.functions)
  vim.fn.setqflist({}, ' ', { title = title, items = items })
  vim.cmd('botright copen')
end

---@return vim.lsp.Client?
local function attached_client()
  local client = server.client_of(0)
  if not client then
    server.notify('The server is not attached to this buffer. See :checkhealth refactorscore.', vim.log.levels.WARN)
  end
  return client
end

function M.list_file()
  local client = attached_client()
  if not client then
    return
  end
  local name = vim.fn.expand('%:~:.')
  server.execute(client, 0, 'fileReport', { vim.uri_from_bufnr(0) }, function(failure, report)
    if failure then
      server.notify(failure.message, vim.log.levels.ERROR)
    elseif report then
      show(client, ('%s: %s'):format(name == '' and '[No Name]' or name, report.label), report)
    end
  end)
end

--- Cancels instead, if the workspace is being graded already.
function M.list_workspace()
  if grading and not grading.client:is_stopped() then
    grading.client:cancel_request(grading.request_id)
    grading = nil
    return server.notify('Grading was cancelled.')
  end
  local client = attached_client()
  if not client then
    return
  end
  server.notify('Grading the workspace. :RefactorScore! again cancels.')
  local this = { client = client }
  grading = this
  this.request_id = server.execute(client, 0, 'gradeWorkspace', {}, function(failure, report)
    if grading ~= this then
      return
    end
    grading = nil
    if failure then
      return server.notify(failure.message, vim.log.levels.ERROR)
    end
    local skipped = report.skipped > 0 and (', %d not analysed'):format(report.skipped) or ''
    show(client, ('Workspace: %s, %s%s'):format(report.label, count(report.files, 'file'), skipped), report)
  end)
end

return M
