--- Clean Up: the user sees its steps and its diff, may change the names, and applies it as one edit.
local choosing = require('refactorscore.choosing')
local preview = require('refactorscore.preview')
local progress = require('refactorscore.progress')
local server = require('refactorscore.server')

local M = {}

---@class refactorscore.CleanUp
---@field before { name: string }
---@field steps { name: string?, defaultName: string?, preview: refactorscore.Preview }[]
---@field obstacles { message: string }[]
---@field preview refactorscore.Preview
---@field plan any

---@param planned refactorscore.CleanUp
---@return string[]
local function labels_of(planned)
  local labels = { 'Apply: ' .. planned.preview.title }
  for number, step in ipairs(planned.steps) do
    table.insert(labels, ('%d. %s'):format(number, step.preview.title))
  end
  return labels
end

---@param client vim.lsp.Client
---@param uri string
---@param line integer
---@param first refactorscore.CleanUp
local function review(client, uri, line, first)
  local bufnr, planned = vim.uri_to_bufnr(uri), first
  --- The names that the user or the LLM chose, by the default ones.
  local names = {}
  for _, step in ipairs(first.steps) do
    if server.value(step.name) then
      names[step.defaultName] = step.name
    end
  end

  local function rename(window, proposed)
    choosing.ask_name(names[proposed], function(name)
      local wanted = vim.tbl_extend('force', names, { [proposed] = name })
      server.execute(client, bufnr, 'planCleanUp', { uri, line, wanted }, function(refusal, renamed)
        if refusal then
          server.notify(refusal.message, vim.log.levels.WARN)
        elseif window:is_shown() then
          names, planned, window.labels = wanted, renamed, labels_of(renamed)
          window:go_to(window.current)
        end
      end)
    end)
  end

  preview.open({
    client = client,
    bufnr = bufnr,
    keys = '<CR> apply, or rename a step   <Tab> next   q cancel',
    labels = labels_of(planned),
    current = 1,
    on_current = function(window)
      local step = planned.steps[window.current - 1]
      window:show((step or planned).preview)
    end,
    on_enter = function(window)
      local step = first.steps[window.current - 1]
      if not step then
        window:close()
        progress.run(client, bufnr, 'Cleaning up', 'applyCleanUp', { planned.plan })
      elseif server.value(step.name) then
        rename(window, step.defaultName)
      end
    end,
  })
end

---@param planner 'planCleanUp'|'planLlmCleanUp'
---@return fun(client: vim.lsp.Client, uri: string, line: integer)
function M.planned_by(planner)
  return function(client, uri, line)
    progress.run(client, vim.uri_to_bufnr(uri), 'Planning the clean-up', planner, { uri, line }, function(planned)
      if #planned.steps > 0 then
        return review(client, uri, line, planned)
      end
      local reason = planned.obstacles[1] and (' %s.'):format(planned.obstacles[1].message) or ''
      server.notify(('No clean-up would improve %s.%s'):format(planned.before.name, reason))
    end)
  end
end

return M
