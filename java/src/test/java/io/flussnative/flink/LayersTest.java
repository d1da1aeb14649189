package io.flussnative.flink;

import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.type;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import io.flussnative.flink.stock.StockFields;
import java.util.List;
import org.apache.flink.annotation.Internal;
import org.junit.jupiter.api.Test;

/** The packages are layers. A class may use those of its own layer and of the layers below. */
class LayersTest {
    private static final String ROOT = "io.flussnative.flink";
    private static final String IN_STOCKS_WRITER = "org.apache.fluss.client.write";
    private static final List<String> LOWEST_FIRST =
            List.of(
                    "jar", "plan", "options", "stock", "jni", "row", "source", "lookup", "sink",
                    "table", "planner");
    private static final JavaClasses PRODUCT =
            new ClassFileImporter()
                    .importUrl(
                            NativeFlussSource.class
                                    .getProtectionDomain()
                                    .getCodeSource()
                                    .getLocation());

    @Test
    void everyClassIsInALayerOrInThePublicApi() {
        classes()
                .that()
                .resideOutsideOfPackages(ROOT, "org.apache.fluss.flink.adapter", IN_STOCKS_WRITER)
                .should()
                .resideInAnyPackage(layersFrom(0))
                .check(PRODUCT);
    }

    @Test
    void noLayerUsesOneAboveIt() {
        for (int layer = 0; layer < LOWEST_FIRST.size(); layer++) {
            noClasses()
                    .that()
                    .resideInAPackage(layersFrom(layer)[0])
                    .should()
                    .dependOnClassesThat()
                    .resideInAnyPackage(layersFrom(layer + 1))
                    .orShould()
                    .dependOnClassesThat()
                    .belongToAnyOf(NativeFlussSource.class)
                    .check(PRODUCT);
        }
    }

    @Test
    void thePackagesInsideALayerFormNoCycle() {
        slices().matching(ROOT + ".(**)").should().beFreeOfCycles().check(PRODUCT);
    }

    @Test
    void onlyTheStockLayerReflects() {
        // The class Array only makes arrays, and looks into no object.
        noClasses()
                .that()
                .resideOutsideOfPackage(ROOT + ".stock")
                .should()
                .dependOnClassesThat(
                        resideInAPackage("java.lang.reflect")
                                .and(not(type(java.lang.reflect.Array.class))))
                .check(PRODUCT);
        noClasses()
                .that()
                .resideOutsideOfPackages(ROOT + ".stock..", IN_STOCKS_WRITER)
                .should()
                .dependOnClassesThat()
                .belongToAnyOf(StockFields.class)
                .check(PRODUCT);
    }

    @Test
    void everyPublicClassOfALayerIsMarkedInternal() {
        classes()
                .that()
                .arePublic()
                .and()
                .areTopLevelClasses()
                .and()
                .resideOutsideOfPackage(ROOT)
                .should()
                .beAnnotatedWith(Internal.class)
                .check(PRODUCT);
    }

    private static String[] layersFrom(int lowest) {
        return LOWEST_FIRST.stream()
                .skip(lowest)
                .map(it -> ROOT + "." + it + "..")
                .toArray(String[]::new);
    }
}
