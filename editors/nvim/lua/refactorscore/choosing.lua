--- Choosing among refactorings, or among the LLM's plans, with each one's result in view.
local preview = require('refactorscore.preview')
local server = require('refactorscore.server')

local M = {}

---@class refactorscore.Choice
---@field title string
---@field plan any
---@field name string? nil for a refactoring that takes none

---@param list { title: string }[]
---@return string[]
local function titles(list)
  return vim.tbl_map(function(each)
    return each.title
  end, list)
end

---@param default string
---@param on_name fun(name: string)
function M.ask_name(default, on_name)
  vim.ui.input({ prompt = 'Name: ', default = default }, function(typed)
    local name = vim.trim(typed or '')
    if name ~= '' then
      on_name(name)
    end
  end)
end

---@param command lsp.Command
---@param context { bufnr: integer, client_id: integer }
function M.choose(command, context)
  local request = command.arguments[1] --[[@as { choices: refactorscore.Choice[], chosen: integer }]]
  local client, bufnr = server.client_by_id(context.client_id), context.bufnr
  if not client then
    return
  end
  preview.open({
    client = client,
    bufnr = bufnr,
    keys = #request.choices > 1 and '<CR> apply   <Tab> next   q cancel' or '<CR> apply   q cancel',
    labels = titles(request.choices),
    current = request.chosen + 1,
    on_current = function(window)
      local index, choice = window.current, request.choices[window.current]
      server.execute(client, bufnr, 'preview', { choice.plan, server.value(choice.name) or '' }, function(failure, result)
        if not window:is_shown() or window.current ~= index then
          return
        elseif failure then
          window:show_failure(failure.message)
        else
          window:show(result)
        end
      end)
    end,
    on_enter = function(window)
      local choice = request.choices[window.current]
      local function apply(name)
        server.execute(client, bufnr, 'refactor', { choice.plan, name }, function(refusal)
          if not refusal then
            return window:close()
          end
          -- The window stays, and the next try starts from this name.
          choice.name = server.value(choice.name) and name
          server.notify(refusal.message, vim.log.levels.WARN)
        end)
      end
      if server.value(choice.name) then
        M.ask_name(choice.name, apply)
      else
        apply('')
      end
    end,
  })
end

--- Answers the server's question with the number of the plan that the user takes.
---@param request { uri: string, previews: refactorscore.Preview[] }
---@type lsp.Handler
function M.confirm(_, request, context)
  local client, waiting = assert(vim.lsp.get_client_by_id(context.client_id)), coroutine.running()
  local answer = vim.schedule_wrap(function(chosen)
    coroutine.resume(waiting, chosen)
  end)
  local labels = titles(request.previews)
  local is_verified = request.previews[1].verified
  -- An Enter that was meant for the editor must not apply code that nobody has checked.
  labels = is_verified and labels or { 'Discard', 'Apply unverified' }
  preview.open({
    client = client,
    bufnr = vim.uri_to_bufnr(request.uri),
    keys = '<CR> choose   <Tab> next   q discard',
    labels = labels,
    current = 1,
    on_current = function(window)
      window:show(request.previews[is_verified and window.current or 1])
    end,
    on_enter = function(window)
      window:close()
      local chosen = window.current - (is_verified and 1 or 2)
      answer(chosen >= 0 and chosen or vim.NIL)
    end,
    on_cancel = function()
      answer(vim.NIL)
    end,
  })
  return coroutine.yield()
end

return M
