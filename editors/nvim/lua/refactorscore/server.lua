--- Talking to the server.
local M = {}

M.NAME = 'refactorscore'

local MOST_CRASHES = 3
local CRASH_WINDOW_MS = 3 * 60 * 1000
local SHUTDOWN_TIMEOUT_MS = 5000

---@param bufnr integer
---@return vim.lsp.Client?
function M.client_of(bufnr)
  return vim.lsp.get_clients({ name = M.NAME, bufnr = bufnr })[1]
end

--- Says so if it has stopped.
---@param id integer
---@return vim.lsp.Client?
function M.client_by_id(id)
  return vim.lsp.get_client_by_id(id) or M.notify('The server has stopped.', vim.log.levels.WARN)
end

--- Runs one of the server's commands, after sending it the buffer's pending changes.
---@param client vim.lsp.Client
---@param bufnr integer
---@param command string
---@param arguments any[]
---@param on_done fun(failure: lsp.ResponseError?, result: any)
---@param token? string names the command's progress
---@return integer? request_id
function M.execute(client, bufnr, command, arguments, on_done, token)
  local params = { command = M.NAME .. '.' .. command, arguments = arguments, workDoneToken = token }
  local _, request_id = client:request('workspace/executeCommand', params, function(failure, result)
    on_done(failure, M.value(result))
  end, bufnr)
  return request_id
end

--- For a quick command about the current buffer. A failure is shown.
---@param client vim.lsp.Client
---@param command string
---@param arguments any[]
---@param on_result fun(result: any)
function M.ask(client, command, arguments, on_result)
  M.execute(client, 0, command, arguments, function(failure, result)
    if failure then
      M.notify(failure.message, vim.log.levels.WARN)
    elseif result then
      on_result(result)
    end
  end)
end

--- Has Neovim start a server for each open file that lacks one.
function M.start()
  for _, bufnr in ipairs(vim.api.nvim_list_bufs()) do
    if vim.api.nvim_buf_is_loaded(bufnr) and vim.list_contains(vim.lsp.config[M.NAME].filetypes, vim.bo[bufnr].filetype) then
      vim.api.nvim_exec_autocmds('FileType', { group = 'nvim.lsp.enable', buffer = bufnr, modeline = false })
    end
  end
end

function M.restart()
  for _, client in ipairs(vim.lsp.get_clients({ name = M.NAME })) do
    client:stop()
  end
  vim.wait(SHUTDOWN_TIMEOUT_MS, function()
    return #vim.lsp.get_clients({ name = M.NAME }) == 0
  end)
  M.start()
end

--- The times of recent crashes, in milliseconds.
---@type integer[]
local crashes = {}

--- Starts the server again after a crash, unless it keeps crashing.
---@param status integer
---@param signal integer
function M.on_exit(status, signal)
  if status == 0 and signal == 0 or signal == vim.uv.constants.SIGTERM then
    return
  end
  crashes = vim.tbl_filter(function(time)
    return vim.uv.now() - time < CRASH_WINDOW_MS
  end, crashes)
  table.insert(crashes, vim.uv.now())
  -- Later, so that Neovim has detached the old client from its buffers.
  vim.defer_fn(function()
    if #crashes >= MOST_CRASHES then
      local advice = 'See :RefactorScore log, and then run :RefactorScore restart.'
      M.notify(('The server crashed %d times and was left stopped. %s'):format(#crashes, advice), vim.log.levels.ERROR)
    elseif vim.v.exiting == vim.NIL then
      M.start()
    end
  end, 100)
end

--- JSON's null is nil in some releases of Neovim and `vim.NIL`, which is true, in others.
---@generic T
---@param decoded T
---@return T?
function M.value(decoded)
  if decoded ~= vim.NIL then
    return decoded
  end
end

---@param message string
---@param level? integer
function M.notify(message, level)
  vim.notify(M.NAME .. ': ' .. message, level or vim.log.levels.INFO)
end

return M
