--- A window beside the code that lists some choices, and under them shows the diff of the current one.
local M = {}

local marks = vim.api.nvim_create_namespace('refactorscore.preview')
local FEWEST_COLUMNS_FOR_TWO_WINDOWS = 140
local MOST_REMOVED_LINES_SHOWN = 6

---@class refactorscore.Preview
---@field title string
---@field verified boolean
---@field notes string[]
---@field ranges lsp.Range[]
---@field grades string[]
---@field files { name: string, diff: string }[]

---@class refactorscore.WindowOptions
---@field client vim.lsp.Client
---@field bufnr integer the code
---@field keys string what the keys do
---@field labels string[]
---@field current integer
---@field on_current fun(window: refactorscore.Window) calls `show`, at once or later
---@field on_enter fun(window: refactorscore.Window)
---@field on_cancel? fun()

---@class refactorscore.Window : refactorscore.WindowOptions
---@field is_open boolean
---@field private source integer
---@field private view table
---@field private tick integer
---@field private buffer integer
---@field private window integer
local Window = {}
Window.__index = Window

---@type refactorscore.Window?
local latest

---@param lines { [1]: string, [2]: string? }[] each with its highlight group
function Window:draw(lines)
  local all = {}
  for index, label in ipairs(self.labels) do
    local is_current = index == self.current
    table.insert(all, { (is_current and '▶ ' or '  ') .. label, is_current and 'Title' or 'Normal' })
  end
  vim.list_extend(vim.list_extend(all, { { '' } }), lines)
  local texts = vim.tbl_map(function(line)
    return (line[1]:gsub('\n', ' '))
  end, all)
  vim.bo[self.buffer].modifiable = true
  vim.api.nvim_buf_set_lines(self.buffer, 0, -1, false, texts)
  vim.bo[self.buffer].modifiable = false
  vim.api.nvim_buf_clear_namespace(self.buffer, marks, 0, -1)
  for row, line in ipairs(all) do
    vim.api.nvim_buf_set_extmark(self.buffer, marks, row - 1, 0, { end_col = #texts[row], hl_group = line[2] })
  end
  vim.api.nvim_win_set_cursor(self.window, { self.current, 0 })
end

---@param ranges lsp.Range[]
function Window:highlight(ranges)
  local function place(position)
    local line = vim.api.nvim_buf_get_lines(self.bufnr, position.line, position.line + 1, false)[1] or ''
    return { position.line, vim.str_byteindex(line, self.client.offset_encoding, position.character, false) }
  end
  local function height(range)
    return range['end'].line - range.start.line
  end
  vim.api.nvim_buf_clear_namespace(self.bufnr, marks, 0, -1)
  -- The first block of lines is shown, as the diff starts with it too.
  local main
  for _, range in ipairs(ranges) do
    vim.hl.range(self.bufnr, marks, 'RefactorScorePreview', place(range.start), place(range['end']))
    if not main or (height(range) > 0 and (height(main) == 0 or range.start.line < main.start.line)) then
      main = range
    end
  end
  if main and vim.api.nvim_win_is_valid(self.source) then
    local spare = math.max(vim.api.nvim_win_get_height(self.source) - height(main), 0)
    local row = main.start.line + 1
    vim.api.nvim_win_call(self.source, function()
      vim.fn.winrestview({ lnum = row, topline = math.max(row - math.floor(spare / 2), 1) })
    end)
  end
end

--- Cuts long removals short, so that the result is in view. The user sees that code in their own window.
---@param diff string[]
---@return string[]
local function shortened(diff)
  local kept, removed = {}, {}
  local function end_removal()
    local summary = ('-%s⋯ %d lines, highlighted in your file'):format((removed[1] or '-'):match('^%-(%s*)'), #removed)
    vim.list_extend(kept, #removed > MOST_REMOVED_LINES_SHOWN and { summary } or removed)
    removed = {}
  end
  for _, line in ipairs(diff) do
    if vim.startswith(line, '-') then
      table.insert(removed, line)
    else
      end_removal()
      table.insert(kept, line)
    end
  end
  end_removal()
  return kept
end

---@param preview refactorscore.Preview
function Window:show(preview)
  local lines = {}
  if #preview.grades > 0 then
    table.insert(lines, { table.concat(preview.grades, ' · '), 'DiagnosticInfo' })
  end
  for _, note in ipairs(preview.notes) do
    table.insert(lines, { note, preview.verified and 'Comment' or 'DiagnosticWarn' })
  end
  for _, file in ipairs(preview.files) do
    local diff = vim.list_slice(vim.split(file.diff, '\n', { trimempty = true }), 3)
    local is_highlighted = file.name == vim.fs.basename(vim.api.nvim_buf_get_name(self.bufnr))
    for _, line in ipairs(preview.verified and is_highlighted and shortened(diff) or diff) do
      local row = line:match('^@@ %-(%d+)')
      if row then
        vim.list_extend(lines, { { '' }, { ('── %s:%s ──'):format(file.name, row), 'Comment' } })
      else
        table.insert(lines, { line, ({ ['+'] = 'Added', ['-'] = 'Removed' })[line:sub(1, 1)] })
      end
    end
  end
  self:draw(lines)
  self:highlight(preview.ranges)
end

---@param message string
function Window:show_failure(message)
  self:draw({ { message, 'DiagnosticWarn' } })
  self:highlight({})
end

---@param index integer
function Window:go_to(index)
  self.current = (index - 1) % #self.labels + 1
  self:draw({ { '…', 'Comment' } })
  self:on_current()
end

--- Afterwards the user is back on their code, and where they were in it.
function Window:close()
  if not self.is_open then
    return
  end
  self.is_open = false
  if vim.api.nvim_buf_is_valid(self.bufnr) then
    vim.api.nvim_buf_clear_namespace(self.bufnr, marks, 0, -1)
  end
  pcall(vim.api.nvim_win_close, self.window, true)
  if vim.api.nvim_win_is_valid(self.source) and vim.api.nvim_win_get_buf(self.source) == self.bufnr then
    vim.api.nvim_set_current_win(self.source)
    if vim.b[self.bufnr].changedtick == self.tick then
      vim.fn.winrestview(self.view)
    end
  end
end

function Window:cancel()
  if self.is_open then
    self:close()
    if self.on_cancel then
      self.on_cancel()
    end
  end
end

---@param options refactorscore.WindowOptions
---@return refactorscore.Window
function M.open(options)
  if latest then
    latest:cancel()
  end
  local self = setmetatable(options, Window) --[[@as refactorscore.Window]]
  latest = self
  if vim.api.nvim_get_current_buf() ~= self.bufnr and vim.fn.win_gotoid(vim.fn.bufwinid(self.bufnr)) == 0 then
    vim.cmd.sbuffer(self.bufnr)
  end
  -- The action may have been asked for on a selection.
  if vim.fn.mode():match('[vV\22]') then
    vim.cmd.normal({ vim.keycode('<Esc>'), bang = true })
  end
  self.is_open, self.source, self.view = true, vim.api.nvim_get_current_win(), vim.fn.winsaveview()
  self.tick = vim.b[self.bufnr].changedtick
  self.buffer = vim.api.nvim_create_buf(false, true)
  local side = vim.api.nvim_win_get_width(0) >= FEWEST_COLUMNS_FOR_TWO_WINDOWS and 'right' or 'below'
  self.window = vim.api.nvim_open_win(self.buffer, true, { split = side, style = 'minimal' })
  vim.api.nvim_buf_set_name(self.buffer, 'refactorscore://preview')
  vim.bo.bufhidden, vim.bo.filetype, vim.bo.tabstop = 'wipe', 'refactorscore', vim.bo[self.bufnr].tabstop
  vim.wo[0][0].winbar, vim.wo[0][0].linebreak, vim.wo[0][0].breakindent = self.keys, true, true
  vim.api.nvim_set_hl(0, 'RefactorScorePreview', { link = 'Visual', default = true })

  local function cancel()
    self:cancel()
  end
  local function map(key, action)
    vim.keymap.set('n', key, action, { buffer = self.buffer, nowait = true })
  end
  map('q', cancel)
  map('<Esc>', cancel)
  map('<CR>', function()
    self:on_enter()
  end)
  for key, step in pairs({ ['<Tab>'] = 1, ['<S-Tab>'] = -1 }) do
    map(key, function()
      self:go_to(self.current + step)
    end)
  end
  vim.api.nvim_create_autocmd('CursorMoved', {
    buffer = self.buffer,
    callback = function()
      local row = vim.fn.line('.')
      if row <= #self.labels and row ~= self.current then
        self:go_to(row)
      end
    end,
  })
  vim.api.nvim_create_autocmd('BufWipeout', { buffer = self.buffer, callback = vim.schedule_wrap(cancel) })
  self:go_to(self.current)
  return self
end

--- Whether the window can still be drawn in.
---@return boolean
function Window:is_shown()
  return self.is_open and vim.api.nvim_win_is_valid(self.window)
end

return M
