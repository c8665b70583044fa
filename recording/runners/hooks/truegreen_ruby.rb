# Writes a report of RSpec or Minitest, beside the user's own reporters.
#
# Ruby loads this before Bundler, so it requires nothing: even `json` would activate a version of that gem.
module TruegreenReport
  ARGUMENTS = [$PROGRAM_NAME, *ARGV].map(&:dup)
  FOLDER = Dir.pwd
  LIBRARY = %r{/(?:gems|rubygems-integration|lib/ruby)/|\A<internal:|/bin/\w+:|truegreen_ruby}

  class << self
    # Returns the folder for the report, once: what a test starts is no part of the run.
    def claim(runner, arguments)
      folder = ENV.delete("TRUEGREEN_REPORTS") or return
      event = json(folder: FOLDER, runner: runner, arguments: arguments)
      File.open(File.join(folder, "..", "events.jsonl"), "ab") { |file| file.write("#{event}\n") }
      { folder: folder, pid: Process.pid, format: runner, tests: [], errors: [] }
    rescue SystemCallError
      nil
    end

    def write(run)
      return unless run && run[:pid] == Process.pid

      report = { format: run[:format], root_dir: FOLDER, tests: run[:tests], errors: run[:errors] }
      File.binwrite(File.join(run[:folder], "#{run[:format]}-#{run[:pid]}.record"), json(report))
    end

    def result(title, file, status, seconds, message)
      execution = { status: status, duration_ms: seconds && [seconds * 1000.0, 0].max.round(3), message: message }
      { title: title, file: file && relative(file), outcome: status, executions: [execution] }
    end

    def describe(error)
      frames = Array(error.backtrace).grep_v(LIBRARY).first(10).map { |frame| relative(frame) }
      ["#{error.class}: #{text(error.message).strip}", *frames].join("\n")
    end

    def relative(path)
      text(File.expand_path(path, FOLDER)).delete_prefix("#{text(FOLDER)}/")
    end

    def text(value)
      string = value.to_s.dup
      string.force_encoding("UTF-8") if [Encoding::BINARY, Encoding::US_ASCII].include?(string.encoding)
      string.encode("UTF-8", invalid: :replace, undef: :replace).scrub
    end

    def json(value)
      case value
      when Hash then "{#{value.map { |key, item| "#{json(key)}:#{json(item)}" }.join(',')}}"
      when Array then "[#{value.map { |item| json(item) }.join(',')}]"
      when nil then "null"
      when Numeric, true, false then value.to_s
      else "\"#{text(value).gsub(/["\\\x00-\x1f]/) { |character| format('\\u%04x', character.ord) }}\""
      end
    end
  end

  module RSpecReporter
    STATUSES = { example_passed: "passed", example_failed: "failed", example_pending: "skipped" }.freeze

    def notify(event, notification)
      if STATUSES.key?(event) && truegreen_run
        truegreen_run[:tests] << truegreen_result(notification.example, STATUSES[event])
      elsif event == :close
        TruegreenReport.write(truegreen_run)
      elsif event == :start
        truegreen_run
      end
      super
    end

    def notify_non_example_exception(error, context)
      file = context[/loading (.+?)(?:\.$| a `raise SyntaxError)/, 1]
      file = nil unless file&.end_with?("_spec.rb")
      message = "#{context}\n#{TruegreenReport.describe(error)}"
      place = file ? { stage: "load", file: TruegreenReport.relative(file) } : {}
      truegreen_run[:errors] << place.merge(message: message) if truegreen_run
      TruegreenReport.write(truegreen_run)
      super
    end

    private

    def truegreen_run
      return @truegreen_run if defined?(@truegreen_run)

      is_dry = ::RSpec.configuration.dry_run?
      # Bundler loads `rspec` into its own process.
      start = ARGUMENTS.index { |word| File.basename(word) == "rspec" } || 0
      arguments = ARGUMENTS.drop(start + 1) + ENV["SPEC_OPTS"].to_s.split
      @truegreen_run = is_dry ? nil : TruegreenReport.claim("rspec", arguments)
    end

    def truegreen_result(example, status)
      groups = example.example_group.parent_groups.reverse.map(&:description)
      # One that has no description, and ran no matcher, is named after its line, which any edit moves.
      own = example.description.sub(/\Aexample at \S+:\d+\z/, "example")
      title = [*groups, own].map { |name| TruegreenReport.text(name) }.reject(&:empty?).join(" › ")
      message = status == "failed" ? TruegreenReport.describe(example.exception) : nil
      file = example.metadata[:rerun_file_path]
      TruegreenReport.result(title, file, status, example.execution_result.run_time, message)
    end
  end

  module MinitestReporter
    def start
      # Rake passes every test file to its loader, unless TEST names some.
      by_rake = ARGUMENTS[0].include?("rake_test_loader") && !ENV["TEST"]
      arguments = by_rake ? ARGUMENTS.reject { |word| word.end_with?(".rb") } : ARGUMENTS
      @truegreen_run ||= TruegreenReport.claim("minitest", arguments)
      super
    end

    def record(result)
      @truegreen_run[:tests] << truegreen_result(result) if @truegreen_run
      super
    end

    def report
      TruegreenReport.write(@truegreen_run)
      super
    end

    private

    def truegreen_result(result)
      failures = result.failures.reject { |failure| failure.is_a?(::Minitest::Skip) }
      status = failures.any? ? "failed" : result.skipped? ? "skipped" : "passed"
      message = failures.map { |failure| TruegreenReport.describe(failure.error) }.join("\n\n")
      # The number in a spec's name changes when an earlier one is added.
      name = TruegreenReport.text(result.name).sub(/\Atest_\d{4}_(?!anonymous\z)/, "")
      file = Array(result.source_location).first
      title = "#{TruegreenReport.text(result.klass)} › #{name}"
      TruegreenReport.result(title, file == "unknown" ? nil : file, status, result.time, failures.any? ? message : nil)
    end
  end

  if ENV["TRUEGREEN_REPORTS"]
    additions = { "RSpec::Core::Reporter" => RSpecReporter, "Minitest::CompositeReporter" => MinitestReporter }
    name_of = Module.instance_method(:name)
    TracePoint.new(:end) do |point|
      addition = additions.delete(name_of.bind(point.self).call)
      point.self.prepend(addition) if addition
      point.disable if additions.empty?
    end.enable
  end
end
