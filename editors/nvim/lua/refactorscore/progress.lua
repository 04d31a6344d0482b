--- Runs the server's slow commands, with their progress and the way to cancel them in a corner.
local server = require('refactorscore.server')

local M = {}

local HINT = '  (:RefactorScore cancel)'

--- By their progress tokens.
---@type table<string, { client: vim.lsp.Client, command: string, request_id: integer?, title: string, text: string? }>
local jobs = {}
local started = 0
---@type integer?
local window

local function draw()
  if window and vim.api.nvim_win_is_valid(window) then
    vim.api.nvim_win_close(window, true)
  end
  local lines, width = {}, 0
  for _, job in vim.spairs(jobs) do
    if job.text then
      table.insert(lines, ' ' .. job.text:gsub('%s+', ' ') .. HINT .. ' ')
      width = math.max(width, vim.fn.strdisplaywidth(lines[#lines]))
    end
  end
  if #lines == 0 then
    return
  end
  local buffer = vim.api.nvim_create_buf(false, true)
  vim.bo[buffer].bufhidden = 'wipe'
  vim.api.nvim_buf_set_lines(buffer, 0, -1, false, lines)
  window = vim.api.nvim_open_win(buffer, false, {
    relative = 'editor',
    anchor = 'SE',
    row = vim.o.lines - vim.o.cmdheight - 1,
    col = vim.o.columns,
    width = math.min(width, vim.o.columns),
    height = #lines,
    style = 'minimal',
    focusable = false,
    noautocmd = true,
  })
end

local function redraw()
  -- No window can be opened or closed from the command-line window.
  pcall(draw)
end

local group = vim.api.nvim_create_augroup('refactorscore.progress', {})
vim.api.nvim_create_autocmd('LspProgress', {
  group = group,
  callback = function(args)
    local job, step = jobs[args.data.params.token], args.data.params.value
    if job then
      -- The work can end before the command does, which may go on to ask the user.
      job.text = step.kind ~= 'end' and table.concat({ job.title, step.message }, ': ') or nil
      redraw()
    end
  end,
})
vim.api.nvim_create_autocmd('LspDetach', {
  group = group,
  -- A server that has ended answers no request.
  callback = vim.schedule_wrap(function()
    for token, job in pairs(jobs) do
      jobs[token] = not job.client:is_stopped() and job or nil
    end
    redraw()
  end),
})

--- A failure is shown. `on_done` is not called for one, nor after the user cancels.
---@param client vim.lsp.Client
---@param bufnr integer
---@param title string
---@param command string
---@param arguments any[]
---@param on_done? fun(result: any)
function M.run(client, bufnr, title, command, arguments, on_done)
  started = started + 1
  local token, job = 'refactorscore.' .. started, { client = client, command = command, title = title, text = title }
  jobs[token] = job
  redraw()
  job.request_id = server.execute(client, bufnr, command, arguments, function(failure, result)
    local is_wanted = jobs[token] ~= nil
    jobs[token] = nil
    redraw()
    if is_wanted and failure then
      server.notify(failure.message, vim.log.levels.WARN)
    elseif is_wanted and on_done then
      on_done(result)
    end
  end, token)
end

--- Whether anything was running.
---@param command? string only this one
---@return boolean
function M.cancel(command)
  local has_cancelled = false
  for token, job in pairs(jobs) do
    if job.command == (command or job.command) then
      has_cancelled, jobs[token] = true, nil
      if job.request_id then
        job.client:cancel_request(job.request_id)
      end
      server.notify(job.title .. ' was cancelled.')
    end
  end
  redraw()
  return has_cancelled
end

return M
