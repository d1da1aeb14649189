<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.flussnative</groupId>
    <artifactId>fluss-flink-native-parent</artifactId>
    <version>0.1.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>fluss-flink-native-library</artifactId>
  <description>The Rust library for this machine's platform, and the notices of its crates.</description>

  <properties>
    <!-- A folder with a subfolder for each platform, whose libraries are packed and none built. -->
    <prebuilt.libraries></prebuilt.libraries>
  </properties>

  <build>
    <directory>${project.basedir}/${output.folder}</directory>
    <plugins>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>exec-maven-plugin</artifactId>
        <executions>
          <execution>
            <id>cargo</id>
            <phase>compile</phase>
            <goals>
              <goal>java</goal>
            </goals>
            <configuration>
              <skip>${cargo.skip}</skip>
              <includePluginDependencies>true</includePluginDependencies>
              <mainClass>io.flussnative.build.BuildLibrary</mainClass>
              <arguments>
                <argument>${project.basedir}/../../../native</argument>
                <argument>${project.build.outputDirectory}</argument>
                <argument>${cargo.options}</argument>
                <argument>${prebuilt.libraries}</argument>
              </arguments>
            </configuration>
          </execution>
        </executions>
        <dependencies>
          <dependency>
            <groupId>io.flussnative</groupId>
            <artifactId>fluss-flink-native-build-tools</artifactId>
            <version>${project.version}</version>
          </dependency>
        </dependencies>
      </plugin>
    </plugins>
  </build>
</project>
