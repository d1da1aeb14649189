package io.flussnative.flink.planner;

import io.flussnative.flink.jar.Versions;
import io.flussnative.flink.options.Fallback;
import io.flussnative.flink.plan.Call;
import io.flussnative.flink.plan.Expr;
import io.flussnative.flink.plan.Literal;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.sql.SqlJsonEmptyOrError;
import org.apache.calcite.sql.SqlJsonValueEmptyOrErrorBehavior;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.fluss.types.DataTypes;
import org.apache.fluss.types.RowType;

/**
 * Translates one {@code JSON_VALUE} or {@code JSON_EXISTS}.
 *
 * <p>A path can lead to no value in several ways. Flink calls each of them an error if the path is
 * strict, and empty if it is lax, so only one of the call's two clauses ever applies.
 */
final class JsonPaths {
    private static final Pattern START =
            Pattern.compile("(?:(lax|strict) +)?\\$", Pattern.CASE_INSENSITIVE);

    /** A name after a dot, a quoted name or an index, without what JsonPath gives a meaning. */
    private static final Pattern STEP =
            Pattern.compile(
                    "\\.([^\\x00-\\x20.\\[\\]()*'\"?,\\\\]+)|\\[(['\"])([^\\x00-\\x1f\\[\\]'\",\\\\]+)\\2]|\\[(\\d{1,9})]");

    private final CallSite site;
    private final Expr document;
    private final boolean isLax;

    /** What the document has at the path. It is null for nothing, and for JSON's null. */
    private final Expr found;

    JsonPaths(CallSite site) throws Fallback {
        this.site = site;
        document = site.text(0);
        String path = site.constantText(1, "path");
        Matcher start = START.matcher(path);
        StringBuilder steps = new StringBuilder();
        int position = start.lookingAt() ? start.end() : -1;
        Matcher step = STEP.matcher(path);
        for (;
                position >= 0 && step.region(position, path.length()).lookingAt();
                position = step.end()) {
            String name = step.group(1) == null ? step.group(3) : step.group(1);
            steps.append(name == null ? "[" + Integer.parseInt(step.group(4)) : "." + name)
                    .append('\n');
        }
        if (position != path.length()) {
            throw new Fallback("a JSON path is native only if it consists of names and indexes");
        }
        isLax = "lax".equalsIgnoreCase(start.group(1));
        // Rust joins the calls that read one document into one.
        Expr values =
                new Call(
                        "json_document",
                        List.of(document, Literal.of(steps.toString())),
                        RowType.of(DataTypes.BYTES()));
        found = new Call("field", List.of(values, Literal.of(0)), DataTypes.BYTES());
    }

    Expr value() throws Fallback {
        site.check(
                site.result.isAnyOf(
                        LogicalTypeRoot.VARCHAR,
                        LogicalTypeRoot.BOOLEAN,
                        LogicalTypeRoot.INTEGER,
                        LogicalTypeRoot.DOUBLE));
        if (!Types.isText(site.result)) {
            site.throwing();
        }
        // Flink 1 reads a fraction as a double, and Flink 2 as a decimal.
        Expr value = site.as("json_scalar", found, Literal.of(!Versions.IS_FLINK_1));
        // A clause is a keyword, then a value if that is DEFAULT, and then EMPTY or ERROR.
        int end =
                IntStream.range(2, site.operands.size())
                        .filter(
                                it ->
                                        site.keyword(it)
                                                == (isLax
                                                        ? SqlJsonEmptyOrError.EMPTY
                                                        : SqlJsonEmptyOrError.ERROR))
                        .findFirst()
                        .orElse(-1);
        for (int i = 2; site.has(i); i++) {
            site.check(site.operands.get(i) instanceof RexLiteral);
        }
        if (end < 0 || site.keyword(end - 1) == SqlJsonValueEmptyOrErrorBehavior.NULL) {
            return site.orNull(value);
        } else if (site.keyword(end - 1) == SqlJsonValueEmptyOrErrorBehavior.ERROR) {
            return ofDocument(site.throwing().as(CallSite.NOT_NULL, value));
        }
        // Flink converts no default, and Flink 2 wants a decimal for a double.
        LogicalType otherwise = site.type(end - 1);
        site.check(
                Types.isText(otherwise)
                        ? Types.isText(site.result)
                        : otherwise.is(site.result.getTypeRoot()) && !Types.isFloat(otherwise));
        return ofDocument(site.as("coalesce", value, site.value(site.operands.get(end - 1))));
    }

    Expr exists() throws Fallback {
        String otherwise = isLax || !site.has(2) ? "FALSE" : site.keyword(2).name();
        Expr isFound = found.isNull().negated();
        if (otherwise.equals("FALSE")) {
            return ofDocument(isFound);
        }
        Expr trueOrNull =
                site.as(
                        "case",
                        isFound,
                        Expr.TRUE,
                        otherwise.equals("TRUE") ? Expr.TRUE : Constant.none(DataTypes.BOOLEAN()));
        return ofDocument(
                otherwise.equals("ERROR")
                        ? site.throwing().as(CallSite.NOT_NULL, trueOrNull)
                        : trueOrNull);
    }

    /** No clause applies to a document that is null. */
    private Expr ofDocument(Expr value) throws Fallback {
        return site.orNull(
                "case", document.isNull(), Constant.none(Types.scalar(site.result)), value);
    }
}
