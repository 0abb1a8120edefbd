# Turns a starting interpreter into a template that forks into boxes. docs/internals/warm-start.md has the protocol.
#
# Ruby has opened its script when it requires this file, and reads the script afterwards. This file never
# ends in the template. In a child it ends with the job's file and name in that one's place, so no
# frame of ours lies beneath the program.
require "fiddle.so"

fiddle = Object.send(:remove_const, :Fiddle)
fiddle.define_singleton_method(:last_error=) { |_| }
library = fiddle::Handle.new("/opt/harness/template-fork.so")
function = lambda do |handle, name, *types|
  result, *parameters = types.map { |type| fiddle::Types.const_get(type) }
  fiddle::Function.new(handle[name], parameters, result, need_gvl: true)
end
fork_into_boxes = function.(library, "template_fork_into_boxes", :VOID)
await_job = function.(library, "template_await_job", :INT)
job_texts = function.(library, "template_job_texts", :VOIDP).call
job_size = function.(library, "template_job_size", :INT)
start_cold = function.(library, "template_start_cold", :VOID)
after_fork = function.(fiddle::Handle::DEFAULT, "rb_thread_atfork", :VOID)

command = ["bash", "-p", "/opt/harness/run.sh"]
script = ObjectSpace.each_object(File).find { |file| !file.closed? && file.path == $0 }

# Ruby has the script's name in frozen strings, which a child must change. One is in the table of literals, where
# its old entry does no harm so long as the string is never freed.
frozen_flag, literal_flag = 1 << 11, 1 << 29
GC.start
names = ObjectSpace.each_object(String).select { |text| text.frozen? && text == $0 }
names.each do |text|
  function.(fiddle::Handle::DEFAULT, "rb_gc_register_mark_object", :VOID, :VOIDP).call(fiddle.dlwrap(text))
  header = fiddle::Pointer.new(fiddle.dlwrap(text))
  header[0, 8] = [header[0, 8].unpack1("Q") & ~(frozen_flag | literal_flag)].pack("Q")
end

own_variables = ENV.to_h.except("PWD", "SHLVL", "_")
own_stack = Process.getrlimit(:STACK)

# Any other variable could have changed how the interpreter started.
adopt_variables = lambda do |wanted|
  next true if wanted == own_variables
  next false unless wanted.except("HOME", "PISTON_LANGUAGE") == own_variables.except("HOME")

  ENV.update(wanted)
  Gem.clear_paths
  Gem.instance_variable_set(:@data_home, nil)
  true
end

# run.sh lifts the limit where it can. Elsewhere Ruby has measured the template's stack already.
adopt_stack = lambda do
  Process.setrlimit(:STACK, *own_stack) if own_stack.first == Process::RLIM_INFINITY
  Process.getrlimit(:STACK) == own_stack
end

# Ruby has already looked for options on the first line, and for gems at home.
starts_plainly = lambda do |entry|
  start = File.binread(entry, 64) || ""
  (!start.start_with?("#!") || start.match?(%r{\A#![\w/]*(?:/env |/)ruby\n})) &&
    %w[.gem .local].none? { |name| File.exist?("#{ENV.fetch("HOME")}/#{name}") }
end

GC.start
fork_into_boxes.call
count = await_job.call
_, *texts = job_texts[0, job_size.call].force_encoding(Encoding::BINARY).split("\0", -1)[..-2]
texts.each { |text| text.force_encoding(Encoding.default_external) }
variables = texts.drop(count).to_h { |text| text.partition("=").values_at(0, 2) }
entry, *arguments = texts[command.size...count]
unless texts.take(command.size) == command && adopt_variables.(variables) && starts_plainly.(entry) && adopt_stack.()
  start_cold.call
end
# This starts Ruby's timer thread, with descriptors of its own, and reseeds `rand`.
after_fork.call
script.reopen(entry)
names.each { |text| text.replace(entry).freeze }
ARGV.replace(arguments.each(&:freeze))
