// Prints an FBX file's vertices in metres, one a line, at a time of one of its takes. An empty name is no take.
// Usage: pose assimp|ufbx FILE TAKE SECONDS
#include <assimp/scene.h>
#include <ufbx.h>

#include <algorithm>
#include <assimp/Importer.hpp>
#include <cstdio>
#include <map>
#include <string>
#include <vector>

static int with_ufbx(const char *path, const std::string &take, double seconds) {
    ufbx_load_opts options = {};
    options.strict = options.evaluate_skinning = true;
    ufbx_scene *scene = ufbx_load_file(path, &options, nullptr);
    if (!scene || scene->metadata.warnings.count > 0) return 1;
    if (!take.empty()) {
        const ufbx_anim_stack *stack = ufbx_find_anim_stack(scene, take.c_str());
        ufbx_evaluate_opts posing = {};
        posing.evaluate_skinning = true;
        if (!stack || !(scene = ufbx_evaluate_scene(scene, stack->anim, seconds, &posing, nullptr))) return 1;
    }
    const double unit = scene->settings.unit_meters;
    for (const ufbx_mesh *mesh : scene->meshes) {
        for (uint32_t vertex : mesh->skinned_position.indices) {
            ufbx_vec3 at = mesh->skinned_position.values[vertex];
            if (mesh->skinned_is_local) at = ufbx_transform_position(&mesh->instances[0]->geometry_to_world, at);
            std::printf("%.7g %.7g %.7g\n", at.x * unit, at.y * unit, at.z * unit);
        }
    }
    return 0;
}

// assimp gives keys and leaves playing them to its user.
template <typename Key>
struct Between {
    const Key *from, *to;
    float share;

    Between(const Key *keys, unsigned count, double tick) {
        to = std::min(std::find_if(keys, keys + count, [&](const Key &key) { return key.mTime >= tick; }), keys + count - 1);
        from = to == keys ? to : to - 1;
        share = from == to ? 0 : std::min((tick - from->mTime) / (to->mTime - from->mTime), 1.0);
    }
};

struct Player {
    const aiScene *scene;
    aiAnimation still, *clip = &still;
    double tick = 0;
    std::map<std::string, aiMatrix4x4> world;

    aiVector3D vector(const aiVectorKey *keys, unsigned count) const {
        const Between at(keys, count, tick);
        return at.from->mValue + (at.to->mValue - at.from->mValue) * at.share;
    }

    void place(const aiNode *node, const aiMatrix4x4 &above) {
        aiMatrix4x4 local = node->mTransformation;
        for (unsigned i = 0; i < clip->mNumChannels; ++i) {
            const aiNodeAnim &own = *clip->mChannels[i];
            if (own.mNodeName != node->mName) continue;
            const Between at(own.mRotationKeys, own.mNumRotationKeys, tick);
            aiQuaternion turn;
            aiQuaternion::Interpolate(turn, at.from->mValue, at.to->mValue, at.share);
            // The constructor that takes all three scales after it turns.
            aiMatrix4x4 scaling;
            aiMatrix4x4::Scaling(vector(own.mScalingKeys, own.mNumScalingKeys), scaling);
            local = aiMatrix4x4({1, 1, 1}, turn.Normalize(), vector(own.mPositionKeys, own.mNumPositionKeys)) * scaling;
        }
        const aiMatrix4x4 own = world[node->mName.C_Str()] = above * local;
        for (unsigned i = 0; i < node->mNumChildren; ++i) place(node->mChildren[i], own);
    }

    // A key lists only the shapes that have a key at its time, so each shape's curve is gathered first.
    float weight(const aiNode *node, const aiMesh *mesh, unsigned shape) const {
        struct Key { double mTime, value; };
        std::vector<Key> keys;
        for (unsigned i = 0; i < clip->mNumMorphMeshChannels; ++i) {
            const aiMeshMorphAnim &own = *clip->mMorphMeshChannels[i];
            const std::string name = own.mName.C_Str();
            if (name.substr(0, name.rfind('*')) != node->mName.C_Str()) continue;
            for (const aiMeshMorphKey *key = own.mKeys; key < own.mKeys + own.mNumKeys; ++key)
                for (unsigned slot = 0; slot < key->mNumValuesAndWeights; ++slot)
                    if (key->mValues[slot] == shape) keys.push_back({key->mTime, key->mWeights[slot]});
        }
        if (keys.empty()) return mesh->mAnimMeshes[shape]->mWeight;
        const Between at(keys.data(), keys.size(), tick);
        return at.from->value + (at.to->value - at.from->value) * at.share;
    }

    void print(const aiNode *node, float unit) {
        for (unsigned i = 0; i < node->mNumMeshes; ++i) {
            const aiMesh *mesh = scene->mMeshes[node->mMeshes[i]];
            std::vector<aiVector3D> shaped(mesh->mVertices, mesh->mVertices + mesh->mNumVertices), posed(shaped.size());
            for (unsigned shape = 0; shape < mesh->mNumAnimMeshes; ++shape) {
                const float by = weight(node, mesh, shape);
                for (size_t at = 0; by != 0 && at < shaped.size(); ++at)
                    shaped[at] += (mesh->mAnimMeshes[shape]->mVertices[at] - mesh->mVertices[at]) * by;
            }
            for (unsigned joint = 0; joint < mesh->mNumBones; ++joint) {
                const aiBone &bone = *mesh->mBones[joint];
                const aiMatrix4x4 skinning = world.at(bone.mName.C_Str()) * bone.mOffsetMatrix;
                for (const aiVertexWeight *own = bone.mWeights; own < bone.mWeights + bone.mNumWeights; ++own)
                    posed[own->mVertexId] += (skinning * shaped[own->mVertexId]) * own->mWeight;
            }
            for (size_t at = 0; at < posed.size(); ++at) {
                const aiVector3D own = (mesh->HasBones() ? posed[at] : world.at(node->mName.C_Str()) * shaped[at]) * unit;
                std::printf("%.7g %.7g %.7g\n", own.x, own.y, own.z);
            }
        }
        for (unsigned i = 0; i < node->mNumChildren; ++i) print(node->mChildren[i], unit);
    }
};

static int with_assimp(const char *path, const std::string &take, double seconds) {
    Assimp::Importer importer;
    Player player;
    float centimetres = 0;
    if (!(player.scene = importer.ReadFile(path, 0)) || !player.scene->mMetaData->Get("UnitScaleFactor", centimetres)) return 1;
    for (unsigned i = 0; i < player.scene->mNumAnimations; ++i)
        if (take == player.scene->mAnimations[i]->mName.C_Str()) player.clip = player.scene->mAnimations[i];
    if (!take.empty() && player.clip == &player.still) return 1;
    player.tick = seconds * player.clip->mTicksPerSecond;
    player.place(player.scene->mRootNode, {});
    player.print(player.scene->mRootNode, centimetres / 100);
    return 0;
}

int main(int count, char **arguments) {
    if (count != 5) return 2;
    return (std::string(arguments[1]) == "ufbx" ? with_ufbx : with_assimp)(arguments[2], arguments[3], std::stod(arguments[4]));
}
