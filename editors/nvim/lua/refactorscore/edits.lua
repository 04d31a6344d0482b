--- Applies the server's edits.
local server = require('refactorscore.server')

local M = {}

--- Names the other files that changed. Neovim edits them in hidden buffers, and the code builds only once they are saved.
---@param request lsp.ApplyWorkspaceEditParams
---@type lsp.Handler
function M.apply(failure, request, context)
  local answer = vim.lsp.handlers['workspace/applyEdit'](failure, { edit = request.edit }, context)
  local changed = vim.tbl_keys(server.value(request.edit.changes) or {})
  for _, change in ipairs(server.value(request.edit.documentChanges) or {}) do
    table.insert(changed, change.textDocument.uri)
  end
  if answer.applied and #changed > 1 then
    local names = vim.tbl_map(vim.fs.basename, vim.tbl_map(vim.uri_to_fname, changed))
    server.notify(('Changed %s. :wall saves them all.'):format(table.concat(names, ', ')))
  end
  return answer
end

return M
