<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <groupId>io.flussnative</groupId>
  <artifactId>fluss-flink-native-parent</artifactId>
  <version>0.1.0</version>
  <packaging>pom</packaging>
  <description>A drop-in Flink source for Apache Fluss that reads in Rust.</description>

  <licenses>
    <license>
      <name>Apache-2.0</name>
      <url>https://www.apache.org/licenses/LICENSE-2.0.txt</url>
    </license>
  </licenses>

  <modules>
    <module>build/build-tools</module>
    <module>build/native-library</module>
    <module>testing/catalogs</module>
    <module>testing/cluster</module>
    <module>testing/containers</module>
    <module>testing/hdfs</module>
    <module>dist/jar-parent</module>
    <module>dist/flink-1.20-fluss-0.9.1</module>
    <module>dist/flink-1.20-fluss-1.0.0</module>
    <module>dist/flink-2.2-fluss-0.9.1</module>
    <module>dist/flink-2.2-fluss-1.0.0</module>
    <module>dist/flink-2.3-fluss-1.0.0</module>
    <module>testing/fluss-suites</module>
    <module>../bench/nexmark</module>
  </modules>

  <properties>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <maven.compiler.release>11</maven.compiler.release>
    <flink.version>1.20.3</flink.version>
    <fluss.version>0.9.1-incubating</fluss.version>
    <log4j.version>2.25.4</log4j.version>
    <slf4j.version>1.7.36</slf4j.version>
    <!-- -Dcargo.skip packs what the last build left. -->
    <cargo.skip>false</cargo.skip>
    <!-- -Dkernel.skip leaves out the program by which the benchmark measures the kernel. -->
    <kernel.skip>${cargo.skip}</kernel.skip>
    <!-- `make demo` sets these two, so that its jar, which reads no lakes, lies apart. -->
    <cargo.options></cargo.options>
    <output.folder>target</output.folder>
    <test.deadline.seconds>3600</test.deadline.seconds>
    <!-- A subset of what Flink's own start scripts pass; the native reader needs none of them. -->
    <flink.jvm.options>
      --add-opens=java.base/java.lang=ALL-UNNAMED
      --add-opens=java.base/java.net=ALL-UNNAMED
      --add-opens=java.base/java.nio=ALL-UNNAMED
      --add-opens=java.base/java.time=ALL-UNNAMED
      --add-opens=java.base/java.util=ALL-UNNAMED
      --add-opens=java.base/java.util.concurrent.atomic=ALL-UNNAMED
    </flink.jvm.options>
  </properties>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>org.junit</groupId>
        <artifactId>junit-bom</artifactId>
        <version>5.14.5</version>
        <type>pom</type>
        <scope>import</scope>
      </dependency>
      <dependency>
        <groupId>org.assertj</groupId>
        <artifactId>assertj-core</artifactId>
        <version>3.27.7</version>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <build>
    <pluginManagement>
      <plugins>
        <plugin>
          <artifactId>maven-clean-plugin</artifactId>
          <version>3.5.0</version>
        </plugin>
        <plugin>
          <artifactId>maven-resources-plugin</artifactId>
          <version>3.3.1</version>
        </plugin>
        <plugin>
          <artifactId>maven-compiler-plugin</artifactId>
          <version>3.14.1</version>
          <configuration>
            <showWarnings>true</showWarnings>
            <proc>none</proc>
            <compilerArgs>
              <!-- classfile and path only report flaws in other people's jars. -->
              <arg>-Xlint:all,-classfile,-path</arg>
              <arg>-Werror</arg>
            </compilerArgs>
          </configuration>
        </plugin>
        <plugin>
          <artifactId>maven-dependency-plugin</artifactId>
          <version>3.9.0</version>
        </plugin>
        <plugin>
          <artifactId>maven-install-plugin</artifactId>
          <version>3.1.4</version>
        </plugin>
        <plugin>
          <artifactId>maven-jar-plugin</artifactId>
          <version>3.4.2</version>
        </plugin>
        <plugin>
          <artifactId>maven-surefire-plugin</artifactId>
          <version>3.5.4</version>
        </plugin>
        <plugin>
          <artifactId>maven-failsafe-plugin</artifactId>
          <version>3.5.4</version>
          <configuration>
            <!-- Tests are short, so the optimizing compiler would cost more than it saves. Without
                 it, the default room for compiled code is 48 MB, which Flink's planner overfills. -->
            <argLine>${flink.jvm.options} -Xms512m -Xmx3g -XX:-UsePerfData -XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=256m -XX:+UseSerialGC -XX:MetaspaceSize=512m -Xcheck:jni</argLine>
            <forkedProcessTimeoutInSeconds>${test.deadline.seconds}</forkedProcessTimeoutInSeconds>
            <environmentVariables>
              <AWS_EC2_METADATA_DISABLED>true</AWS_EC2_METADATA_DISABLED>
              <MALLOC_ARENA_MAX>2</MALLOC_ARENA_MAX>
            </environmentVariables>
          </configuration>
          <executions>
            <execution>
              <goals>
                <goal>integration-test</goal>
                <goal>verify</goal>
              </goals>
            </execution>
          </executions>
        </plugin>
        <plugin>
          <groupId>org.codehaus.mojo</groupId>
          <artifactId>build-helper-maven-plugin</artifactId>
          <version>3.6.1</version>
        </plugin>
        <plugin>
          <groupId>org.codehaus.mojo</groupId>
          <artifactId>exec-maven-plugin</artifactId>
          <version>3.6.3</version>
        </plugin>
      </plugins>
    </pluginManagement>

    <plugins>
      <plugin>
        <groupId>com.diffplug.spotless</groupId>
        <artifactId>spotless-maven-plugin</artifactId>
        <version>3.11.0</version>
        <configuration>
          <java>
            <includes>
              <include>src/**/*.java</include>
            </includes>
            <googleJavaFormat>
              <version>1.28.0</version>
              <style>AOSP</style>
            </googleJavaFormat>
          </java>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
